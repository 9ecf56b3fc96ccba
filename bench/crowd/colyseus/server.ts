// node server.ts plain|filtered: one Colyseus room. It has flat ground, no collision and no encryption.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { type Client, Room, Server } from "@colyseus/core";
import { Encoder, schema, type SchemaType, StateView, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { advance, INPUT_BYTES, INPUT_TYPE, type Point, STEPS_PER_M, TICK_MS, VIEW_M } from "./game.ts";

const filtered = process.argv[2] === "filtered";
/** As often as Worldhold rebuilds a client's subscriptions. */
const VIEW_REFRESH_TICKS = 8;
const STAND = Buffer.alloc(INPUT_BYTES);

// Holds a whole tick's patches, so that the encoder never has to grow it.
Encoder.BUFFER_SIZE = (filtered ? 8192 : 256) * 1024;

const Avatar = schema({ x: t.uint16(), z: t.uint16(), yaw: t.uint8() }, "Avatar");
const State = schema({ avatars: filtered ? t.map(Avatar).view() : t.map(Avatar) }, "State");

interface Player extends Point {
  avatar: SchemaType<typeof Avatar>;
  view: StateView | undefined;
  /** By index in the room's players. It is cheaper to ask than the view. */
  sees: boolean[];
  inputs: Buffer[];
  input: Buffer;
}

class Crowd extends Room {
  override state = new State();
  private readonly players: Player[] = [];
  private ticks = 0;

  override onCreate(): void {
    // Patching at the end of each tick adds no delay, and never sends one tick twice or two as one.
    this.setTimestep(() => this.tick(), TICK_MS);
    this.patchRate = null;
    this.onMessageBytes(INPUT_TYPE, (client: Client, input: Buffer) => (client.userData as Player).inputs.push(input));
  }

  override onJoin(client: Client, start: Point): void {
    if (filtered) client.view = new StateView();
    const avatar = new Avatar({ x: Math.round(start.x * STEPS_PER_M), z: Math.round(start.z * STEPS_PER_M), yaw: 0 });
    const player: Player = { x: start.x, z: start.z, avatar, view: client.view, sees: [], inputs: [], input: STAND };
    client.userData = player;
    this.players.push(player);
    this.state.avatars.set(client.sessionId, avatar);
  }

  private tick(): void {
    for (const player of this.players) {
      // When an input is late the last one holds, so that everyone moves on every tick.
      player.input = player.inputs.shift() ?? player.input;
      advance(player, player.input);
      player.avatar.yaw = player.input.readUInt8(4);
      player.avatar.x = Math.round(player.x * STEPS_PER_M);
      player.avatar.z = Math.round(player.z * STEPS_PER_M);
    }
    const turn = this.ticks++ % VIEW_REFRESH_TICKS;
    this.players.forEach((player, index) => {
      if (player.view && index % VIEW_REFRESH_TICKS === turn) this.refresh(player, player.view);
    });
    this.broadcastPatch();
  }

  // With a view a third as wide as the square, a grid would rule out little.
  private refresh(viewer: Player, view: StateView): void {
    this.players.forEach((other, index) => {
      const near = (other.x - viewer.x) ** 2 + (other.z - viewer.z) ** 2 <= VIEW_M ** 2;
      if (near && !viewer.sees[index]) view.add(other.avatar);
      if (!near && viewer.sees[index]) view.remove(other.avatar);
      viewer.sees[index] = near;
    });
  }
}

const http = createServer();
const transport = new WebSocketTransport({ server: http, pingInterval: 0 });
const server = new Server({ transport, greet: false, gracefullyShutdown: false });
server.define("crowd", Crowd);
await server.listen(0, "127.0.0.1");
console.log(`listening http://127.0.0.1:${(http.address() as AddressInfo).port}`);
