// The SDKs, from their packages alone.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { build, root, run, Stage } from "./harness.js";

const MOVING = /^bot-\S+ is moving at /;

async function serveBots(stage) {
  await stage.serve();
  stage.start("bots", stage.url, "--count", 2, "--seconds", 200);
}

function unpackNpm({ folder }) {
  const tarball = readdirSync(join(build, "web")).find((name) => name.endsWith(".tgz"));
  mkdirSync(join(folder, "node_modules/worldhold"), { recursive: true });
  run("tar", [
    "-xf",
    join(build, "web", tarball),
    "--strip-components=1",
    "-C",
    join(folder, "node_modules/worldhold"),
  ]);
  for (const name of ["ws", "@types"])
    symlinkSync(join(root, "node_modules", name), join(folder, "node_modules", name));
}

test("the examples are short", () => {
  for (const example of ["sdk/examples/watch.c", "web/examples/watch.ts"]) {
    assert.ok(readFileSync(join(root, example), "utf8").split("\n").length < 40);
  }
});

test(
  "the C example builds through CMake and through pkg-config, and sees a player move",
  Stage.with(async (stage) => {
    const [prefix, built] = [join(stage.folder, "prefix"), join(stage.folder, "built")];
    run("cmake", ["--install", build, "--component", "sdk", "--prefix", prefix]);
    run("cmake", ["-GNinja", "-S", join(root, "sdk/examples"), "-B", built, `-DCMAKE_PREFIX_PATH=${prefix}`]);
    run("cmake", ["--build", built]);
    const env = {
      ...process.env,
      PKG_CONFIG_PATH: join(prefix, "lib/pkgconfig"),
      LD_LIBRARY_PATH: join(prefix, "lib"),
    };
    const flags = `${process.env.CFLAGS ?? ""} ${run("pkg-config", ["--cflags", "--libs", "worldhold"], { env })}`
      .trim()
      .split(" ");
    run("cc", [
      "-std=c11",
      "-Wall",
      "-Werror",
      join(root, "sdk/examples/watch.c"),
      ...flags,
      "-o",
      join(built, "plain"),
    ]);
    await serveBots(stage);
    assert.match(run(join(built, "watch"), [stage.url, "first"]), MOVING);
    assert.match(run(join(built, "plain"), [stage.url, "second"], { env }), MOVING);
  }),
);

test(
  "the TypeScript example compiles against the npm package, and sees a player move",
  Stage.with(async (stage) => {
    unpackNpm(stage);
    copyFileSync(join(root, "web/examples/watch.ts"), join(stage.folder, "watch.mts"));
    const options = ["--strict", "--target", "es2022", "--module", "nodenext", "--types", "node", "--skipLibCheck"];
    run(join(root, "node_modules/.bin/tsc"), [...options, "watch.mts"], { cwd: stage.folder });
    await serveBots(stage);
    assert.match(run("node", ["watch.mjs", stage.url, "watcher"], { cwd: stage.folder }), MOVING);
  }),
);

test(
  "the npm package fetches assets and zones, and names what is missing",
  Stage.with(async (stage) => {
    unpackNpm(stage);
    const { Assets } = await import(join(stage.folder, "node_modules/worldhold/dist/index.js"));
    const files = {
      "large.bin": randomBytes(3 << 20),
      "名 前.txt": Buffer.from("text ".repeat(5000)),
      empty: Buffer.alloc(0),
    };
    mkdirSync(join(stage.world, "assets"));
    for (const [name, bytes] of Object.entries(files)) writeFileSync(join(stage.world, "assets", name), bytes);
    writeFileSync(join(stage.world, "assets/asset-zones.toml"), '[zones.town]\nassets = ["large.bin", "empty"]');
    await stage.serve();
    const assets = await Assets.open({ url: `${stage.url}/assets` });
    const impostor = await Assets.open({ url: `${stage.url}/assets`, key: "11".repeat(32) });
    try {
      const request = assets.request("large.bin", { placeholder: Uint8Array.of(7) });
      assert.deepEqual([...request.bytes], [7]);
      const cancelled = assets.request("empty");
      cancelled.cancel();
      await assert.rejects(cancelled.done, /cancelled/);
      for (const [name, bytes] of Object.entries(files)) assert.ok(bytes.equals(await assets.load(name)), name);
      assert.ok(files["large.bin"].equals(await request.done) && files["large.bin"].equals(request.bytes));
      const zone = assets.pin("town");
      await zone.done;
      assert.equal(zone.progress().assetsDone, 2);
      await assert.rejects(assets.load("absent.png"), /absent.png/);
      await assert.rejects(impostor.load("empty"), /key/);
    } finally {
      for (const each of [assets, impostor]) each.close();
    }
  }),
);
