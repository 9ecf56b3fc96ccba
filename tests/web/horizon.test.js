import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Stage } from "./harness.js";

// A software renderer needs seconds for a frame of this much land, so tests draw a stamp, and pictures in full.
const STAMP = { width: 160, height: 100 };

async function settled(page) {
  await page.until(async () => {
    const count = () => game.view.terrain.group.children.map(({ id }) => id).at(-1);
    const before = count();
    for (let frame = 0; frame < 8; frame++) await new Promise(requestAnimationFrame);
    await new Promise((resolve) => setTimeout(resolve, 1000));
    return before !== undefined && before === count() && game.client.landComplete();
  });
}

async function picture(stage, page, name, yaw, pitch) {
  if (!process.env.WORLDHOLD_PICTURES) return;
  await page.evaluate((stance) => Object.assign(game.controls, stance) && document.body.classList.add("bare"), {
    yaw,
    pitch,
  });
  await page.setViewportSize({ width: 1280, height: 720 });
  await stage.picture(page, name);
  await page.setViewportSize(STAMP);
}

const megabytesOfTab = async ({ browser }) => {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  const kilobytes = ({ id }) => Number(/^Pss: *(\d+)/m.exec(readFileSync(`/proc/${id}/smaps_rollup`, "utf8"))[1]);
  return processInfo.reduce((sum, each) => sum + kilobytes(each), 0) / 1024;
};

test(
  "the land and a far build are drawn to 8 km, in under 1 GB",
  Stage.with(
    async (stage) => {
      stage.command("fill", "0,0,0:50,260,50", "brick");
      stage.command("fill", "-120,150,10:170,160,40", "planks");
      await stage.serve();
      const page = await stage.tab({ query: "?detail=highest", viewport: STAMP });
      await page.keyboard.press("KeyF");
      await settled(page);
      assert.equal(await page.evaluate(() => game.meshes.meshedMetres()), 8192);
      const brickIsDrawn = () =>
        game.view.terrain.group.children.some(
          ({ matrix, geometry }) =>
            matrix.elements[0] > 4 &&
            geometry.attributes.vertex.array.some((word, at) => at % 2 && (word & 0xffff) === 11),
        );
      await page.until(brickIsDrawn);
      const megabytes = await megabytesOfTab(stage);
      console.log(`all of the browser's processes hold ${Math.round(megabytes)} MB`);
      assert.ok(megabytes < 1024);
      await picture(stage, page, "far-build", 2.36, -0.2);
      await picture(stage, page, "mountain-top", -1, -0.25);
    },
    { terrain: "hills", settings: "spawn = [1448, 390, -1450]\n" },
  ),
);

test(
  "a player digs a smooth cave, and builds with blocks in it",
  Stage.with(
    async (stage) => {
      await stage.serve();
      const page = await stage.tab({ viewport: STAMP });
      await page.evaluate(() => (game.controls.pitch = -0.6));
      const { point } = await page.until(() => game.client.player().onGround && game.client.aim());
      const below = { ...point, y: point.y - 1.2 };
      await page.keyboard.press("KeyQ");
      await page.until((pos) => game.client.voxel(pos) === 0, below);
      const refused = await page.evaluate(
        (at) => game.client.sculpt({ ...at, shape: "box", mode: "dig", radius: 9 }),
        point,
      );
      assert.match(refused.reason, /brush_metres/);

      for (let press = 0; press < 4; press++) await page.keyboard.press("Backslash");
      const { beside } = await page.until(() => game.client.aim());
      await page.keyboard.press("KeyE");
      await page.until((pos) => game.client.materials()[game.client.voxel(pos)]?.name === "planks", beside);
      await page.until(() =>
        game.view.terrain.group.children.some(({ geometry }) => geometry.attributes.vertex.itemSize === 3),
      );
    },
    { terrain: "smooth" },
  ),
);
