// The Windows library, run under Wine.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import WebSocket from "ws";
import { build, root, run, Stage } from "./harness.js";

const library = join(build, "sdk/worldhold.dll");

async function connect(url) {
  const body = JSON.stringify({ protocol: 1, name: "ann", secret: "a secret of some length", transport: "websocket" });
  const token = await (await fetch(`${url}/join`, { method: "POST", body })).arrayBuffer();
  const socket = new WebSocket(`${url.replace("http", "ws")}/play`);
  await once(socket, "open");
  socket.send(token);
  return socket;
}

/** Carries payloads between piped_player.c and the server, until the player ends. */
async function relay(player, url) {
  const tell = (payload) =>
    player.stdin.write(Buffer.concat([Buffer.from(Uint16Array.of(payload.length).buffer), payload]));
  let socket;
  let unread = Buffer.alloc(0);
  for await (const bytes of player.stdout) {
    socket ??= (await connect(url)).on("message", tell);
    unread = Buffer.concat([unread, bytes]);
    for (
      let end;
      unread.length >= 2 && (end = 2 + unread.readUInt16LE()) <= unread.length;
      unread = unread.subarray(end)
    ) {
      if (end > 2) socket.send(unread.subarray(2, end));
      else tell(await sleep(10, Buffer.alloc(0)));
    }
  }
  socket?.terminate();
}

test("it exports the C functions", () => {
  assert.match(run("x86_64-w64-mingw32-objdump", ["-p", library]), /\] wh_create$/m);
});

test(
  "it joins, generates the server's land, meshes it and has an edit saved",
  { skip: spawnSync("wine", ["--version"]).error && "Wine is not installed" },
  Stage.with(
    async (stage) => {
      const cwd = stage.folder;
      copyFileSync(library, join(cwd, "worldhold.dll"));
      const source = join(root, "tests/web/piped_player.c");
      run("x86_64-w64-mingw32-gcc-posix", ["-Wall", "-Werror", `-I${root}/sdk/include`, source, "worldhold.dll"], {
        cwd,
      });
      await stage.serve();
      const env = { ...process.env, WINEPREFIX: join(cwd, "wine"), WINEDEBUG: "-all" };
      const player = spawn("wine", ["a.exe"], { cwd, env });
      player.stdin.on("error", () => {}); // The server goes on sending after the player has ended.
      const [said, [status]] = await Promise.all([text(player.stderr), once(player, "exit"), relay(player, stage.url)]);
      spawnSync("wineserver", ["--kill"], { env });
      assert.equal(status, 0, said);

      const { at, quads, column } = JSON.parse(/^\{.*\}/m.exec(said)[0]);
      assert.ok(quads > 100);
      assert.equal(stage.command("get", at.join()), "stone\n");
      const names = stage
        .command("get", ...column.map((_, index) => `21,${index - 20},-17`))
        .trim()
        .split("\n");
      assert.ok(new Set(names).size > 2);
      const pattern = (voxels) => voxels.map((voxel) => voxels.indexOf(voxel));
      assert.deepEqual(pattern(column), pattern(names));
    },
    { terrain: "hills" },
  ),
);
