import assert from "node:assert/strict";
import { once } from "node:events";
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { Stage, until } from "./harness.js";

const place = (page, material) =>
  page.evaluate(async (material) => {
    const { x, y, z } = game.client.player();
    const pos = { x: Math.floor(x) + 2, y: Math.round(y) + 2, z: Math.floor(z) };
    return { pos, ...(await game.client.edit(pos, material)) };
  }, material);

test(
  "two tabs see each other move and build, and go on after a restart",
  Stage.with(async (stage) => {
    await stage.serve();
    const [ann, bob] = [await stage.tab(), await stage.tab()];
    const start = await bob.until(() => game.client.entities()[0]);
    await ann.keyboard.down("KeyW");
    await bob.until((z) => game.client.entities()[0].z < z - 3, start.z);
    await ann.keyboard.up("KeyW");

    await ann.evaluate(() => (game.controls.pitch = -0.9));
    await ann.until(() => game.client.entities()[0] && game.client.aim());
    await bob.until(() => game.client.entities()[0].speed === 0);
    const { beside } = await ann.evaluate(() => game.client.aim());
    await ann.keyboard.press("KeyE");
    await bob.until((pos) => game.client.materials()[game.client.voxel(pos)]?.name === "planks", beside);
    await until(() => stage.command("get", Object.values(beside).join()) === "planks\n");

    const stood = await ann.evaluate(() => game.client.player());
    await until(() =>
      JSON.parse(stage.command("players list", "--json")).map(({ name }) => stage.command("players show", name)),
    );
    await stage.kill();
    await ann.until(() => document.querySelector("#notice-title").textContent.startsWith("Server lost"));
    await stage.serve();
    await ann.until(() => document.body.dataset.state === "playing" && game.client.entities().length === 1);
    assert.ok(Math.abs((await ann.evaluate(() => game.client.player().z)) - stood.z) < 0.1);
    const { pos, result } = await place(ann, 11);
    assert.equal(result, "saved");
    await bob.until((pos) => game.client.voxel(pos) === 11, pos);
  }),
);

test(
  "a refused edit is taken back, native players show, and it all works 30,000 km out",
  Stage.with(
    async (stage) => {
      await stage.serve();
      const page = await stage.tab();
      stage.start("bots", stage.url, "--count", 5, "--seconds", 200);
      await page.until(() => game.client.entities().filter(({ x, speed }) => x > 29_999_000 && speed > 0).length === 5);
      await page.until(() => game.meshes.meshedMetres() >= 48 && game.view.terrain.group.children.length > 4);
      assert.equal((await place(page, 11)).result, "saved");
      const far = await page.evaluate(async () => {
        const pos = { x: 30_000_020, y: 5, z: 0 };
        const outcome = game.client.edit(pos, 11);
        return { shown: game.client.voxel(pos), ...(await outcome), after: game.client.voxel(pos) };
      });
      assert.deepEqual([far.shown, far.result, far.after], [11, "refused", 0]);
      assert.match(far.reason, /reach/);
    },
    { settings: "spawn = [30000000, 0, 0]\n" },
  ),
);

test(
  "a second visit fetches only the chunks that have changed",
  Stage.with(async (stage) => {
    for (const [index, material] of ["brick", "glass", "sand"].entries())
      stage.command("fill", `-200,${40 + 2 * index},-200:200,${40 + 2 * index},200`, material);
    await stage.serve();
    const visit = async () => {
      let chunkBytes = 0;
      // A payload of chunks is the only kind this large in an empty world, but for the first one's materials.
      const count = ({ payload }) => (chunkBytes += payload.length > 100 ? payload.length : 0);
      const page = await stage.tab({
        prepare: (page) => page.on("websocket", (socket) => socket.on("framereceived", count)),
      });
      await page.until(() => game.client.landComplete());
      await page.until(async () => {
        const database = await new Promise(
          (resolve) => (indexedDB.open("worldhold-chunks").onsuccess = (e) => resolve(e.target.result)),
        );
        const counting = database.transaction("chunks").objectStore("chunks").count();
        return new Promise((resolve) => (counting.onsuccess = () => resolve(counting.result >= 180)));
      });
      const found = await page.evaluate(() =>
        [40, 50].map((y) => game.client.materials()[game.client.voxel({ x: 1, y, z: 1 })].name),
      );
      await page.close();
      return { chunkBytes, found };
    };
    const first = await visit();
    stage.command("fill", "1,50,1:1,50,1", "lamp");
    const second = await visit();
    assert.deepEqual(
      [first.found, second.found],
      [
        ["brick", "air"],
        ["brick", "lamp"],
      ],
    );
    assert.ok(second.chunkBytes < first.chunkBytes / 3, `${first.chunkBytes} bytes, and then ${second.chunkBytes}`);
  }),
);

test(
  "a tab that answers late is sent nothing twice",
  Stage.with(async (stage) => {
    stage.command("fill", "1,50,1:1,50,1", "#abcdef");
    await stage.serve();
    let mentions = 0;
    const prepare = (page) => {
      page.on("websocket", (socket) =>
        socket.on("framereceived", ({ payload }) => (mentions += payload.includes("#abcdef"))),
      );
      return page.addInitScript(() => {
        const { send } = WebSocket.prototype;
        WebSocket.prototype.send = function (payload) {
          setTimeout(send.bind(this, payload.slice()), 800);
        };
      });
    };
    const page = await stage.tab({ prepare });
    await page.until(() => game.client.landComplete());
    assert.equal(mentions, 1);
  }),
);

test(
  "chat and items stay text, and two tabs trade through the windows",
  Stage.with(async (stage) => {
    await stage.serve();
    const [ann, bob] = [await stage.tab(), await stage.tab()];
    const markup = `<img src=x onerror="window.broken=1"><b>&amp;`;
    await ann.keyboard.press("Enter");
    await ann.fill("#chat-input", markup);
    await ann.keyboard.press("Enter");
    await bob.until((text) => document.querySelector("#chat-lines").textContent.endsWith(text), markup);

    const [annName, bobName] = await Promise.all([ann, bob].map((page) => page.inputValue("#name")));
    stage.command("items give", annName, "<b>map", "--data", markup);
    await ann.keyboard.press("KeyI");
    await ann.click(`text=Trade with ${bobName}`);
    const choose = (page, kind) => page.click(`dialog[open] > .card > section .choice:has-text("${kind}")`);
    await ann.until(() => game.client.items.trade());
    await choose(ann, "<b>map");
    for (let coins = 0; coins < 3; coins++) await choose(bob, "coin");
    await ann.until(() => game.client.items.trade().theirs[0]?.amount === 3);
    assert.equal(await bob.locator("#chat-lines img, dialog img, dialog b b").count(), 0);
    for (const page of [ann, bob]) await page.click("button.primary");
    await bob.until(() => game.client.items.inventory().some(({ kind }) => kind === "<b>map"));
    assert.match(stage.command("items list", annName), /^coin\t103$/m);
    assert.equal(JSON.parse(stage.command("audit", "--json")).transfers, 2);
  }),
);

test(
  "no WebGL and a refused join each show a plain message, and the page is small",
  Stage.with(
    async (stage) => {
      await stage.serve();
      const noWebGl = (page) => page.addInitScript(() => (HTMLCanvasElement.prototype.getContext = () => null));
      assert.match(await (await stage.tab({ prepare: noWebGl, state: "ended" })).innerText("#notice"), /no WebGL 2/);
      const page = await stage.tab({ state: "ended" });
      assert.match(await page.innerText("#notice"), /takes no guests/);
      let bytes = 0;
      for (const name of ["", "main.js", "mesh-worker.js", "style.css", "icon.svg"]) {
        bytes += Number(
          (await fetch(`${stage.url}/${name}`, { headers: { "Accept-Encoding": "gzip" } })).headers.get(
            "Content-Length",
          ),
        );
      }
      assert.ok(bytes > 100_000 && bytes < 1_000_000, `${bytes} bytes`);
    },
    { settings: 'guests = "off"\n' },
  ),
);

test(
  "a tab whose server dies goes on at another of its cluster",
  Stage.with(async (stage) => {
    chmodSync(stage.folder, 0o711);
    const folder = join(stage.folder, "dev");
    const dev = stage.start("cluster", "dev", "--nodes", 2, "--port", 0, "--folder", folder);
    const urls = [];
    createInterface(dev.stdout).on("line", (line) => urls.push(line.split(" ")[1]));
    await until(() => urls.length === 2);
    stage.url = urls[0];
    stage.world = join(folder, "server1");
    await until(async () => (await fetch(stage.url)).headers.get("Content-Security-Policy").includes(urls[1]));
    const ann = await stage.tab();
    const stood = await ann.evaluate(() => game.client.player());
    const children = readFileSync(`/proc/${dev.pid}/task/${dev.pid}/children`, "utf8").trim().split(" ");
    const first = children.find((pid) => readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(stage.world));
    process.kill(Number(first), "SIGKILL");
    await until(async () => (await (await fetch(`${urls[1]}/metrics`)).text()).includes("worldhold_connections 1"));
    await ann.until(() => document.body.dataset.state === "playing");
    assert.equal((await place(ann, 11)).result, "saved");
    assert.ok(Math.abs((await ann.evaluate(() => game.client.player().z)) - stood.z) < 0.1);
    dev.kill();
    await once(dev, "exit");
  }),
);
