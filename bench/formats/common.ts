import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export interface Truth {
  file: string;
  format: string;
  version: string;
  voxels: number;
}

export const [program = "", samples = ""] = process.argv.slice(2);
export const truths = JSON.parse(readFileSync(join(samples, "truth.json"), "utf8")) as Truth[];

export const scratch = mkdtempSync(join(tmpdir(), "worldhold-formats-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

/** Runs the command and gives its standard output. */
export function worldhold(args: string[], input = ""): string {
  return execFileSync(program, args, { input, encoding: "utf8", maxBuffer: 1 << 30 });
}

let worlds = 0;
export function newWorld(terrain: string): string {
  const folder = join(scratch, `world-${worlds++}`);
  execFileSync(program, ["new", folder, "--terrain", terrain, "--seed", "1"], { stdio: "pipe" });
  return folder;
}
