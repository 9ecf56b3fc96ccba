// How each server is started and loaded, and what a player costs it.
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Command, type Measurement, measure } from "./measure.ts";

const LOSS_PERCENT = 2;

export interface Setup {
  /** The folder that holds worldhold and crowd_floor. */
  programs: string;
  /** Imported if it is there. */
  scene: string;
  seconds: number;
}

export interface Traffic {
  ticks_per_second: number;
  bytes_per_client_per_second: number;
}

interface Datagrams {
  datagrams_per_client_per_second: number;
}

interface BotsReport extends Traffic, Datagrams {
  connected: number;
  dropped: number;
  near_age_p99_ticks: number;
  seen_fraction: number;
  mismatches: number;
  by_distance: { from_m: number; to_m: number; updates_per_second: number; mean_age_ms: number }[];
}

export interface Run<Report> extends Measurement<Report> {
  /** CPU microseconds a player and a tick that reached the clients, so that falling behind does not look cheap. */
  cost: number;
}
export type OurRun = Run<BotsReport>;

function withCost<Report>(
  name: string,
  run: Measurement<Report>,
  players: number,
  ticksPerSecond: number,
): Run<Report> {
  const cost = (run.cores * 1e6) / players / ticksPerSecond;
  const figures = `${run.cores.toFixed(3)} cores, ${ticksPerSecond.toFixed(1)} ticks/s, ${cost.toFixed(2)} µs a player and tick`;
  console.error(`${name} with ${players}: ${figures}`);
  return { ...run, cost };
}

export async function runWorldhold({ programs, scene, seconds }: Setup, players: number): Promise<OurRun> {
  const worldhold = join(programs, "worldhold");
  const folder = mkdtempSync(join(tmpdir(), "worldhold-crowd-"));
  const world = join(folder, "town");
  try {
    if (existsSync(scene)) execFileSync(worldhold, ["import", world, scene], { stdio: "pipe" });
    else console.error(`${scene} is missing, so the crowd runs on bare hills`);
    const options = ["--count", players, "--seconds", seconds, "--scenario", "crowd", "--loss", LOSS_PERCENT, "--json"];
    const server: Command = [worldhold, "serve", world, "--listen", "127.0.0.1:0"];
    const run = await measure<BotsReport>(server, (url) => [worldhold, "bots", url, ...options], seconds);
    if (run.report.connected !== players) throw new Error(`only ${run.report.connected} of ${players} bots connected`);
    return withCost("Worldhold", run, players, run.report.ticks_per_second);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export async function runColyseus(
  { seconds }: Setup,
  players: number,
  mode: "plain" | "filtered",
): Promise<Run<Traffic>> {
  const script = (name: string): string => join(import.meta.dirname, "colyseus", name);
  const run = await measure<Traffic>(
    // A larger young generation makes its collections rarer.
    [process.execPath, "--max-semi-space-size=64", script("server.ts"), mode],
    (url) => [process.execPath, script("load.ts"), url, players, seconds, mode],
    seconds,
  );
  return withCost(`Colyseus (${mode})`, run, players, run.report.ticks_per_second);
}

/** Sends as many datagrams as `ours` did, of its mean size. */
export async function runFloor(
  { programs, seconds }: Setup,
  players: number,
  ours: Traffic & Datagrams,
): Promise<Run<Datagrams>> {
  const floor = join(programs, "crowd_floor");
  const datagramBytes = Math.round(ours.bytes_per_client_per_second / ours.datagrams_per_client_per_second);
  const datagramsPerTick = ours.datagrams_per_client_per_second / ours.ticks_per_second;
  const run = await measure<Datagrams>(
    [floor, "serve", datagramBytes, datagramsPerTick * 20],
    (address) => [floor, "load", address, players, seconds, LOSS_PERCENT],
    seconds,
  );
  return withCost("The bare loop", run, players, run.report.datagrams_per_client_per_second / datagramsPerTick);
}
