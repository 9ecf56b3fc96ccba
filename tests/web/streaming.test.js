import assert from "node:assert/strict";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { Stage } from "./harness.js";

const chunk = (id, ...words) =>
  Buffer.concat([Buffer.from(id), Buffer.from(Uint32Array.of(4 * words.length, 0, ...words).buffer)]);
const oneVoxel = Buffer.concat([
  Buffer.from("VOX \xc8\0\0\0", "latin1"),
  chunk("MAIN"),
  chunk("SIZE", 1, 1, 1),
  chunk("XYZI", 1, 1 << 24),
]);

const pngOf = async (page, colour) =>
  Buffer.from(
    await page.evaluate((colour) => {
      const pen = document.createElement("canvas").getContext("2d");
      pen.fillStyle = colour;
      pen.fillRect(0, 0, 300, 150);
      return pen.canvas.toDataURL().split(",")[1];
    }, colour),
    "base64",
  );

const showsGrassAs = (page, rgb) =>
  page.until((rgb) => {
    const { palette } = game.view;
    return palette.materials.length > 0 && palette.imageOf(palette.materials[3], "top").data.slice(0, 3).join() === rgb;
  }, rgb);

const avatarsAreCubes = () => game.view.avatars.mesh.geometry.getAttribute("position").count === 36;

test(
  "the page streams textures and models, follows new versions, and keeps them between visits",
  Stage.with(async (stage) => {
    const add = (name, bytes) => {
      const path = join(stage.world, "assets", name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(join(stage.folder, "draft"), bytes);
      renameSync(join(stage.folder, "draft"), path);
    };
    await stage.serve();
    const page = await stage.tab();
    add("models/avatar.vox", oneVoxel);
    add("materials/grass.png", await pngOf(page, "#ff0080"));
    await showsGrassAs(page, "255,0,128");
    await page.until(avatarsAreCubes);
    add("materials/grass.png", await pngOf(page, "#0080ff"));
    await showsGrassAs(page, "0,128,255");
    // Closing a tab aborts its writes that are under way, and a read comes after them.
    await page.evaluate(async () => {
      const result = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
      const database = await result(indexedDB.open("worldhold-assets"));
      await result(database.transaction("blobs").objectStore("blobs").count());
    });
    await page.close();

    const offline = await stage.tab({ prepare: (page) => page.route("**/assets/**", (route) => route.abort()) });
    await showsGrassAs(offline, "0,128,255");
    await offline.until(avatarsAreCubes);
    assert.equal((await fetch(`${stage.url}/assets/../published.key`)).status, 404);
  }),
);
