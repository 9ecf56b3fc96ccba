// Runs one server under one load, and watches the server's process from outside.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

export type Command = [program: string, ...parameters: (string | number)[]];

export interface Measurement<Report> {
  /** The server's CPU time over wall time: all threads, user and kernel. */
  cores: number;
  /** Resident memory under load, above that of the idle server. */
  addedBytes: number;
  /** The load's JSON. */
  report: Report;
}

/** Beyond the measured time, for starting, joining and stopping. */
const PATIENCE_MS = 120_000;
/** The window ends this long before the load does, so that the leaving is not in it. */
const MARGIN_MS = 200;

function cpuSeconds(pid: number | undefined): number {
  const stat = readFileSync(`/proc/${String(pid)}/stat`, "utf8");
  // Fields 14 and 15 in proc(5), in hundredths of a second. The name, field 2, may hold spaces.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return (Number(fields[11]) + Number(fields[12])) / 100;
}

function residentBytes(pid: number | undefined): number {
  return Number(/^Rss:\s*(\d+) kB/m.exec(readFileSync(`/proc/${String(pid)}/smaps_rollup`, "utf8"))?.[1]) * 1024;
}

class Child {
  readonly process: ChildProcessWithoutNullStreams;
  readonly ended: Promise<unknown>;
  private readonly name: string;
  private errors = "";

  constructor([program, ...parameters]: Command, limitMs: number) {
    this.name = [program, ...parameters].join(" ");
    const env = { ...process.env, NODE_ENV: "production" };
    this.process = spawn(program, parameters.map(String), { env, timeout: limitMs, killSignal: "SIGKILL" });
    this.process.stderr.on("data", (piece: Buffer) => (this.errors += piece.toString()));
    this.ended = once(this.process, "close");
  }

  failure(): Error {
    return new Error(
      `${this.name} ended with ${this.process.exitCode ?? String(this.process.signalCode)}\n${this.errors}`,
    );
  }

  /** What follows `start` on the first line that has it. */
  lineAfter(stream: "stdout" | "stderr", start: string): Promise<string> {
    return new Promise((resolve, reject) => {
      createInterface(this.process[stream]).on("line", (line) => {
        if (line.startsWith(start)) resolve(line.slice(start.length));
      });
      this.ended.then(() => reject(this.failure()), reject);
    });
  }
}

/** The server prints `listening URL`. The load prints `running` on standard error, and `seconds` later its JSON. */
export async function measure<Report>(
  serverCommand: Command,
  loadCommand: (url: string) => Command,
  seconds: number,
): Promise<Measurement<Report>> {
  const limitMs = seconds * 1000 + PATIENCE_MS;
  const server = new Child(serverCommand, limitMs);
  const { pid } = server.process;
  let load: Child | undefined;
  try {
    const url = await server.lineAfter("stdout", "listening ");
    const idleBytes = residentBytes(pid);
    load = new Child(loadCommand(url), limitMs);
    const output = text(load.process.stdout);
    await load.lineAfter("stderr", "running");

    const start = { cpu: cpuSeconds(pid), ms: performance.now() };
    await sleep(seconds * 1000 - MARGIN_MS);
    if (server.process.exitCode !== null || server.process.signalCode !== null) throw server.failure();
    const cores = ((cpuSeconds(pid) - start.cpu) * 1000) / (performance.now() - start.ms);
    const addedBytes = residentBytes(pid) - idleBytes;

    await load.ended;
    if (load.process.exitCode !== 0) throw load.failure();
    return { cores, addedBytes, report: JSON.parse(await output) as Report };
  } finally {
    load?.process.kill();
    server.process.kill();
    await Promise.all([server.ended, load?.ended]);
  }
}
