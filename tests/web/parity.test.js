import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { build, run } from "./harness.js";

test("WebAssembly and native code give the same land and movement", async () => {
  const imports = { wasi_snapshot_preview1: new Proxy({}, { get: () => assert.fail }) };
  const { instance } = await WebAssembly.instantiate(readFileSync(join(build, "tests/web/parity.wasm")), imports);
  instance.exports._initialize();
  const edge = 2 ** 25 - 20;
  const hashes = [
    [0, 0],
    [edge, edge],
    [-edge, -edge],
    [-edge, 12345],
  ]
    .flatMap((place) => [
      [...place, 0],
      [...place, 1],
    ])
    .map((place) => {
      const hash = instance.exports.walk_hash(...place);
      assert.equal(hash, BigInt(run(join(build, "bin/parity"), place)), `at ${place}`);
      return hash;
    });
  assert.equal(new Set(hashes).size, hashes.length);
});
