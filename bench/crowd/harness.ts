// node harness.ts PROGRAMS_FOLDER SCENE: prints the benchmark's rows. CROWD_CASES and CROWD_SECONDS shorten it.
import { type OurRun, runColyseus, runFloor, runWorldhold, type Run, type Traffic } from "./contenders.ts";

interface Row {
  case: string;
  unit: string;
  ours: number;
  peer: number | null;
  peer_name: string | null;
  ratio: number | null;
}

const [programs = "", scene = ""] = process.argv.slice(2);
const setup = { programs, scene, seconds: Number(process.env.CROWD_SECONDS ?? 15) };

/** Cases that need the same run share it. */
function shared<T>(run: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;
  return () => (result ??= run());
}
const ours600 = shared(() => runWorldhold(setup, 600));
const ours1200 = shared(() => runWorldhold(setup, 1200));
const ours4000 = shared(() => runWorldhold(setup, 4000));
const plain1200 = shared(() => runColyseus(setup, 1200, "plain"));

const CPU = "CPU µs a player and tick";
const PLAIN = "Colyseus 0.18, plain state";

/** Less is better in all of these. */
function versus(name: string, unit: string, ours: number, peer: number, peerName: string): Row[] {
  return [{ case: name, unit, ours, peer, peer_name: peerName, ratio: peer / ours }];
}

/** What the players got for that cost. */
function live(name: string, { report, cores, addedBytes }: OurRun): Row[] {
  const figures: [string, string, number][] = [
    ["ticks", "ticks a second", report.ticks_per_second],
    ["cpu", "cores", cores],
    ["memory", "KB a player", addedBytes / 1024 / report.connected],
    ["bytes", "kB/s a client", report.bytes_per_client_per_second / 1000],
    ["dropped", "clients", report.dropped],
    ["mismatches", "sightings", report.mismatches],
    ["seen", "fraction of those in range", report.seen_fraction],
    ["near-age-p99", "ticks", report.near_age_p99_ticks],
  ];
  for (const band of report.by_distance) {
    figures.push([`rate-${band.from_m}-${band.to_m}m`, "updates a second", band.updates_per_second]);
    figures.push([`age-${band.from_m}-${band.to_m}m`, "ms, mean", band.mean_age_ms]);
  }
  const alone = { peer: null, peer_name: null, ratio: null };
  return figures.map(([figure, unit, ours]) => ({ case: `${name}-${figure}`, unit, ours, ...alone }));
}

const cases: Record<string, (name: string) => Promise<Row[]>> = {
  "cpu-1200": async (name) => versus(name, CPU, (await ours1200()).cost, (await plain1200()).cost, PLAIN),
  "cpu-600-filtered": async (name) => {
    const [ours, peer] = [await ours600(), await runColyseus(setup, 600, "filtered")];
    return versus(name, CPU, ours.cost, peer.cost, "Colyseus 0.18, a 32 m StateView");
  },
  "bytes-1200": async (name) => {
    const rate = ({ report }: Run<Traffic>): number =>
      ((report.bytes_per_client_per_second / report.ticks_per_second) * 20) / 1000;
    return versus(name, "kB/s a client at 20 Hz", rate(await ours1200()), rate(await plain1200()), PLAIN);
  },
  "floor-4000": async (name) => {
    const ours = await ours4000();
    return versus(name, CPU, ours.cost, (await runFloor(setup, 4000, ours.report)).cost, "a bare loop");
  },
  "live-1200": async (name) => live(name, await ours1200()),
  "live-4000": async (name) => live(name, await ours4000()),
};

try {
  if (!(setup.seconds >= 1)) throw new Error("CROWD_SECONDS must be a number, 1 or more");
  const chosen = (process.env.CROWD_CASES?.trim().split(/[\s,]+/) ?? Object.keys(cases)).map((name) => {
    const run = Object.hasOwn(cases, name) ? cases[name] : undefined;
    if (!run) throw new Error(`There is no case '${name}'. Choose from: ${Object.keys(cases).join(" ")}`);
    return () => run(name);
  });
  const rows: Row[] = [];
  for (const run of chosen) rows.push(...(await run()));
  console.log(JSON.stringify(rows));
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
