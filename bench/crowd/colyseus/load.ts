// node load.ts URL COUNT SECONDS plain|filtered: the crowd for the peer. It reports as `worldhold bots --json` does.
import { setTimeout as sleep } from "node:timers/promises";
import { Client, Protocol } from "@colyseus/sdk";
import { advance, INPUT_BYTES, INPUT_TYPE, type Point, SQUARE_M, TICK_MS, VIEW_M } from "./game.ts";
import { frameOf, LightClient } from "./light_client.ts";

const [address = "", countText, secondsText, mode] = process.argv.slice(2);
const url = new URL(address);
const count = Number(countText);
/** For the JIT compiler, and for the garbage of the joins. */
const WARM_UP_MS = 3000;

const randomPoint = (): Point => ({ x: Math.random() * SQUARE_M, z: Math.random() * SQUARE_M });
const distance = (a: Point, b: Point): number => Math.hypot(a.x - b.x, a.z - b.z);

class Runner {
  readonly client: LightClient;
  readonly position: Point;
  private answered = 0;
  /** The server sends no patch while nobody moves, so a runner does not wait for good. */
  private turnsSkipped = 0;
  private goal = randomPoint();
  private readonly speed = 4.3 + Math.random() * 1.3;
  private glance = Math.random() * 2 * Math.PI;
  private readonly frame = frameOf([Protocol.ROOM_DATA_BYTES, INPUT_TYPE, ...Buffer.alloc(INPUT_BYTES)]);
  private readonly input = this.frame.subarray(-INPUT_BYTES);

  constructor(client: LightClient, position: Point) {
    this.client = client;
    this.position = position;
  }

  step(): void {
    // One input for each patch, so that a server that falls behind is not charged for more than one a tick.
    if (this.answered >= this.client.patches && ++this.turnsSkipped < 10) return;
    this.answered = Math.min(Math.max(this.answered + 1, this.client.patches - 1), this.client.patches);
    this.turnsSkipped = 0;

    if (distance(this.position, this.goal) < 1) this.goal = randomPoint();
    const turns = Math.atan2(this.goal.z - this.position.z, this.goal.x - this.position.x) / (2 * Math.PI);
    this.glance += 0.1;
    this.input.writeUInt16LE((turns * 65536) & 0xffff, 0);
    this.input.writeUInt16LE(Math.round(this.speed * 100), 2);
    this.input.writeUInt8(((turns + Math.sin(this.glance) / 8) * 256) & 0xff, 4);
    advance(this.position, this.input);
    this.client.socket.write(this.frame);
  }
}

// One client of the real SDK stands in the middle, to show that the patches decode to a moving crowd.
const centre = { x: SQUARE_M / 2, z: SQUARE_M / 2 };
const witness = await new Client(address).create("crowd", centre);
function witnessed(): Map<string, Point> {
  const { avatars } = witness.state as { avatars: Map<string, Point> };
  return new Map([...avatars].map(([id, { x, z }]) => [id, { x, z }]));
}

const runners: Runner[] = [];
while (runners.length < count) {
  const starts = Array.from({ length: Math.min(50, count - runners.length) }, randomPoint);
  const joins = starts.map(async (start) => new Runner(await LightClient.join(url, witness.roomId, start), start));
  runners.push(...(await Promise.all(joins)));
}

// The inputs are spread evenly over the tick, as those of Worldhold's bots are.
const began = performance.now();
let steps = 0;
setInterval(() => {
  const due = ((performance.now() - began) / TICK_MS) * count;
  for (steps = Math.max(steps, Math.floor(due) - count); steps < due; steps++) runners[steps % count]?.step();
}, 1);

await sleep(WARM_UP_MS);
const before = witnessed();
const total = (of: "bytes" | "patches"): number => runners.reduce((sum, { client }) => sum + client[of], 0);
const earlier = { bytes: total("bytes"), patches: total("patches") };
const start = performance.now();
console.error("running");
await sleep(Number(secondsText) * 1000);
const clientSeconds = (count * (performance.now() - start)) / 1000;

const moved = [...witnessed()].filter(([id, now]) => distance(now, before.get(id) ?? { x: -1, z: -1 }) > 0).length;
const inView = runners.filter(({ position }) => mode !== "filtered" || distance(position, centre) <= VIEW_M).length;
if (Math.abs(moved / inView - 1) > 0.2) throw new Error(`the SDK's client saw ${moved} move, of ${inView} in view`);
console.log(
  JSON.stringify({
    ticks_per_second: (total("patches") - earlier.patches) / clientSeconds,
    bytes_per_client_per_second: (total("bytes") - earlier.bytes) / clientSeconds,
  }),
);
process.exit();
