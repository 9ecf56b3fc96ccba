// Everything at once, in rounds that each end with a kill. tests/soak/run starts it.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { build, run, Stage } from "../web/harness.js";

const minutes = Number(process.argv[2]);
const program = join(build, "bin/worldhold");
const megabytes = (path) =>
  statSync(path).isDirectory()
    ? readdirSync(path).reduce((sum, name) => sum + megabytes(join(path, name)), 0)
    : statSync(path).size / 1e6;

async function round(stage, page, number) {
  const command = (verb, ...rest) => promisify(execFile)(program, [verb, stage.world, ...rest]);
  const [saved, backups] = [join(stage.folder, "saved"), join(stage.folder, "backups")];
  const bots = [
    ["crowd", 200],
    ["trade", 40],
    ["build", 40, "--saved-log", saved],
  ].map(async ([scenario, count, ...rest]) => {
    const child = stage.start(
      "bots",
      stage.url,
      "--scenario",
      scenario,
      "--count",
      count,
      ...rest,
      "--secret",
      scenario,
      "--verify",
      1,
      "--seconds",
      999,
      "--json",
    );
    return JSON.parse((await child.stdout.toArray()).join(""));
  });
  await page.until(() => document.body.dataset.state === "playing" && game.client.entities().length > 100);
  await command("import", join(stage.folder, "hill.vox"), "--at", `${2000 + 100 * (number % 5)},60,0`);
  if (number % 10 === 0) rmSync(backups, { recursive: true, force: true });
  await command("backup", backups);
  await sleep(20_000 + 80_000 * Math.random());
  const memory = Number(/RssAnon:\s*(\d+)/.exec(readFileSync(`/proc/${stage.server.pid}/status`, "utf8"))[1]) / 1e3;

  const cut = Promise.allSettled([
    command("backup", backups),
    command("import", join(stage.folder, "hill.vox"), "--at", "3000,60,0"),
  ]);
  await sleep(300 * Math.random());
  await stage.kill();
  const [, traders, builders] = await Promise.all(bots);
  await cut;
  const start = performance.now();
  await stage.serve();
  const restart = performance.now() - start;

  const edits = readFileSync(saved, "utf8")
    .trim()
    .split("\n")
    .map((line) => line.split(" "));
  const found = run(program, ["get", stage.world, "-"], { input: edits.map(([pos]) => pos).join("\n") });
  assert.deepEqual(
    found.trim().split("\n"),
    edits.map(([, material]) => material),
  );
  const audit = JSON.parse(stage.command("audit", "--json"));
  assert.equal(audit.minted - audit.burned, audit.held);
  const disk = Object.fromEntries(
    ["chunks", "journal.db", "history.db", "players.db", "."].map((name) => [name, megabytes(join(stage.world, name))]),
  );
  const mismatches = (await Promise.all(bots)).reduce((sum, report) => sum + report.mismatches, 0);
  return { memory, restart, ...disk, edits: builders.edits_saved, trades: traders.trades_saved, mismatches };
}

await Stage.with(
  async (stage) => {
    stage.command("export", join(stage.folder, "hill.vox"), "--box", "0,-16,0:63,47,63");
    // A bot runs about the place where it starts, so over the rounds the crowd would drift apart.
    appendFileSync(
      join(stage.world, "game/main.lua"),
      'on("join", function(player) entity.teleport(player, store.get("home:" .. player)) end)\n',
    );
    // The system could give a port of its choice to someone else during a restart.
    stage.url = "http://127.0.0.1:17770";
    await stage.serve();
    // Drawing in software would take both cores.
    const prepare = (page) =>
      page.addInitScript(
        () => (window.requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), 2000)),
      );
    const page = await stage.tab({ viewport: { width: 160, height: 120 }, prepare });
    const rounds = [];
    for (const end = Date.now() + minutes * 60_000; Date.now() < end; console.error(JSON.stringify(rounds.at(-1))))
      rounds.push(await round(stage, page, rounds.length));

    stage.command("check");
    run(program, ["backups", join(stage.folder, "backups"), "--verify"]);
    stage.server.kill("SIGTERM");
    assert.equal((await once(stage.server, "exit"))[0], 0);
    const median = (part, name) => part.map((each) => each[name]).sort((a, b) => a - b)[part.length >> 1];
    const thirds = [0, 1, 2].map((n) =>
      rounds.slice(Math.floor((n * rounds.length) / 3), Math.floor(((n + 1) * rounds.length) / 3)),
    );
    console.log(`${rounds.length} kills. The medians of each third, in MB, ms and counts:`);
    console.table(
      thirds.map((part) => Object.fromEntries(Object.keys(rounds[0]).map((name) => [name, median(part, name)]))),
    );
    assert.equal(
      rounds.reduce((sum, each) => sum + each.mismatches, 0),
      0,
    );
  },
  { terrain: "hills", game: "survival", settings: 'history_megabytes = 1\nledger_keep = "5min"\n' },
)();
