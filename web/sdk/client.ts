import { keepChunks } from "./chunk-keeper.js";
import { Core, type Fields } from "./core.js";
import { Emitter } from "./emitter.js";
import { dataIn, Game } from "./game.js";
import { Items } from "./items.js";
import { compiledModule } from "./module.js";
import { Transport, type WebSocketClass } from "./transport.js";
import { CHUNK_SIDE } from "./types.js";
import type { Brush, Entity, Input, Material, Outcome, Player, Pos, State, Status, Target } from "./types.js";

export interface ConnectOptions {
  /** As `worldhold serve` printed it. */
  url: string;
  name: string;
  /** From `makeSecret()`. Keep it: the name's first use binds the name to it. */
  secret?: string;
  /** From the studio's own sign-in, in place of a secret. It is asked for at each join, since tokens expire. */
  jwt?: () => string | Promise<string>;
  /** Where a newcomer starts, as x and z in metres from the world's spawn. */
  spawn?: [number, number];
  /** Asks the server for whole chunks in place of running the generator. */
  thin?: boolean;
  /** Keeps edited chunks between visits, where there is IndexedDB. On unless false. */
  cache?: boolean;
  /** For Node before 22, which has none: that of the npm package `ws`. */
  WebSocket?: WebSocketClass;
}

export interface ClientEvents {
  /** Also sent for each failed try. */
  state: { state: State; reason: string };
  /** Both come from users, so show them as text. The game's own lines have no name. */
  chat: { name: string; text: string };
  /** There are new materials, or new traits. */
  materials: undefined;
  /** This chunk was edited, or has arrived. */
  chunk: Pos;
  /** Where the world's assets are, and the key that signs them. */
  assets: { url: string; key: Uint8Array; version: number };
  /** The inventory, the trade or the chest is new. */
  items: undefined;
  /** One of the game's own events. */
  game: { name: string; data: unknown; at: Pos };
  /** A piece of world-wide state is new, or with no value gone. */
  fact: { key: string; value: unknown };
  /** The entity types are new. Only a world with a game sends it. */
  types: undefined;
  /** After each update, and so at least once a tick. */
  update: undefined;
}

// In the order of worldhold.h.
const STATES = ["connecting", "playing", "resuming", "ended"] as const;
const EVENT_KINDS = [
  "state",
  "saved",
  "refused",
  "unknown",
  "chat",
  "materials",
  "chunk",
  "assets",
  "items",
  "saved",
  "refused",
  "unknown",
  "game",
  "fact",
  "types",
] as const;
const BRUSH_SHAPES = ["sphere", "box", "smooth"];
const BRUSH_MODES = ["add", "dig", "paint"];
const ENTITY_BYTES = 48;
const NO_ENTITY = 0xffffffff;

const UPDATE_EVERY_MS = 25;
/** A browser's storage can hang, and the game should not hang with it. */
const CACHE_WAIT_MS = 2000;

const stateOf = (code: number): State => STATES[code] ?? "ended";

/** Starts to join. The client resumes by itself whenever the server is lost; its "state" events tell how it goes. */
export const connect = (options: ConnectOptions): Promise<Client> => Client.start(options);

/** Any 16 to 256 random bytes will do. On Node 18, which has no global `crypto`, use `randomUUID` of node:crypto. */
export function makeSecret(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** One player in one world. It runs by itself until it has ended. */
export class Client extends Emitter<ClientEvents> {
  /** @internal */
  readonly handle: number;
  readonly items = new Items(this);
  readonly game = new Game(this);
  private readonly unanswered = new Map<number, (outcome: Outcome) => void>();
  private otherServers: string[] = [];
  private transport: Transport | undefined;
  private timer: ReturnType<typeof setInterval> | undefined;

  private constructor(
    /** @internal */
    readonly module: WebAssembly.Module,
    /** @internal */
    readonly core: Core,
    private readonly server: string,
    thin: boolean,
  ) {
    super();
    this.handle = core.abi.wh_create_hosted(Number(thin));
  }

  /** @internal */
  static async start(options: ConnectOptions): Promise<Client> {
    if (!/^https?:\/\//.test(options.url)) {
      throw new Error(`'${options.url}' is no server's URL, which starts with http:// or https://`);
    }
    const server = new URL(options.url).href.replace(/\/*(#.*)?$/, "");
    const Socket = options.WebSocket ?? ("WebSocket" in globalThis ? WebSocket : undefined);
    if (Socket === undefined) throw new Error("there is no WebSocket here: pass that of the npm package ws");

    const module = await compiledModule();
    const core = await Core.start(module, {
      transport: {
        open: () => client.open(options, Socket),
        send: (payload) => client.transport?.send(payload),
        close: () => client.transport?.close(),
      },
    });
    const client: Client = new Client(module, core, server, options.thin ?? false);
    if (options.cache !== false && "indexedDB" in globalThis) {
      // Without its cache the client only fetches more.
      const kept = keepChunks(client, server).catch((error: unknown) => console.warn("No chunk cache:", error));
      await Promise.race([kept, new Promise((resolve) => setTimeout(resolve, CACHE_WAIT_MS))]);
    }
    client.timer = setInterval(() => client.update(), UPDATE_EVERY_MS);
    return client;
  }

  /** Resolves once the player is in the world, and rejects with the reason if the client ends first. */
  playing(): Promise<void> {
    return new Promise((resolve, reject) => {
      const check = ({ state, reason }: ClientEvents["state"]) => {
        if (state === "playing") resolve();
        else if (state === "ended") reject(new Error(reason || "the client was closed"));
        else return;
        stop();
      };
      const stop = this.on("state", check);
      check(this.status());
    });
  }

  /** Leaves the world. */
  close(): void {
    this.fail("", true);
  }

  /** Runs the ticks that are due. The client does so by itself; for the smoothest picture, call it before each frame. */
  update(): void {
    const { abi, scratch } = this.core;
    abi.wh_update(this.handle);
    while (abi.wh_poll_event(this.handle, scratch)) this.dispatch(this.core.fields());
    if (this.timer !== undefined) this.emit("update", undefined);
  }

  status(): Status {
    this.core.abi.wh_get_status(this.handle, this.core.scratch);
    const status = this.core.fields();
    return {
      state: stateOf(status.u32()),
      reason: status.text(),
      bytesReceived: Number(status.u64()),
      bytesSent: Number(status.u64()),
      roundTripMs: status.f32(),
      unsavedEdits: status.u32(),
      corrections: status.u32(),
      queuePlace: status.u32(),
      serverSeconds: status.f64(),
    };
  }

  /** Holds until the next call. A jump that is let go before the next tick still counts. */
  steer({ forward = 0, right = 0, yaw = 0, pitch = 0, jump = false, sink = false, fly = false }: Input): void {
    const { abi, scratch, view } = this.core;
    [forward, right, yaw, pitch].forEach((value, index) => view.setFloat32(scratch + 4 * index, value, true));
    view.setUint32(scratch + 16, Number(jump) | (Number(sink) << 1) | (Number(fly) << 2), true);
    abi.wh_steer(this.handle, scratch);
  }

  /** Undefined until the player has been in the world. While resuming, it stays where it was. */
  player(): Player | undefined {
    if (!this.core.abi.wh_get_player(this.handle, this.core.scratch)) return undefined;
    const { f64, bool, u32 } = this.core.fields();
    return {
      x: f64(),
      y: f64(),
      z: f64(),
      eyeY: f64(),
      onGround: bool(),
      mayFly: bool(),
      buildsFreely: bool(),
      riding: bool(),
      id: u32(),
      brushMetres: u32(),
    };
  }

  /** Throws if the line is too long, or the player is not in the world. */
  say(text: string): void {
    if (!this.core.withText(text, (at) => this.core.abi.wh_say(this.handle, at))) throw new Error(this.lastError());
  }

  /** Everyone in view but the player, in no order. */
  entities(): Entity[] {
    const first = this.core.abi.wh_entities(this.handle, this.core.scratch) >>> 0;
    const end = first + this.core.fields().u32() * ENTITY_BYTES;
    // Each frame reads thousands, which is several times as fast by offsets as through Fields.
    const { view } = this.core;
    const entities: Entity[] = [];
    for (let at = first; at < end; at += ENTITY_BYTES) {
      const vehicle = view.getUint32(at + 44, true);
      entities.push({
        x: view.getFloat64(at, true),
        y: view.getFloat64(at + 8, true),
        z: view.getFloat64(at + 16, true),
        yaw: view.getFloat32(at + 24, true),
        pitch: view.getFloat32(at + 28, true),
        speed: view.getFloat32(at + 32, true),
        id: view.getUint32(at + 36, true),
        type: view.getUint32(at + 40, true),
        vehicle: vehicle === NO_ENTITY ? undefined : vehicle,
      });
    }
    return entities;
  }

  /** Asks the server the first time, and is empty until the answer has come. */
  nameOf(entity: number): string {
    return this.core.text(this.core.abi.wh_entity_name(this.handle, entity));
  }

  /** By id. Keep the list until the next "materials" event. */
  materials(): Material[] {
    const all: Material[] = [];
    while (this.core.abi.wh_get_material(this.handle, all.length, this.core.scratch)) {
      const { text, u32, u8, bool } = this.core.fields();
      all.push({ id: all.length, name: text(), rgb: u32(), opacity: u8(), solid: bool(), liquid: bool() });
    }
    return all;
  }

  /** The material at a point; undefined where the world is not known yet. Quick near the player. */
  voxel({ x, y, z }: Pos): number | undefined {
    const material = this.core.abi.wh_voxel(this.handle, Math.floor(x), Math.floor(y), Math.floor(z));
    return material < 0 ? undefined : material;
  }

  /** A chunk's materials: x runs fastest, then z, then y. Undefined for one that is not known yet. */
  chunk({ x, y, z }: Pos): Uint16Array | undefined {
    const at = this.core.abi.wh_chunk(this.handle, x, y, z);
    return at === 0 ? undefined : new Uint16Array(this.core.copy(at, 2 * CHUNK_SIDE ** 3).buffer);
  }

  /** Whether all the land within the server's view range is known and up to date. */
  landComplete(): boolean {
    return this.core.abi.wh_land_complete(this.handle) !== 0;
  }

  /** What the player looks at, through air and liquids, if it is within reach. */
  aim(): Target | undefined {
    if (!this.core.abi.wh_aim(this.handle, this.core.scratch)) return undefined;
    const { pos, u32, bool, f64 } = this.core.fields();
    return {
      voxel: pos(),
      beside: pos(),
      material: u32(),
      room: bool(),
      isGround: bool(),
      point: { x: f64(), y: f64(), z: f64() },
    };
  }

  /** Shows the edit at once, and takes it back if it is refused. Never rejects. */
  edit({ x, y, z }: Pos, material: number): Promise<Outcome> {
    if (![x, y, z, material].every((value) => value === (value | 0))) {
      return Promise.resolve({ result: "refused", reason: "an edit's position and material are 32-bit whole numbers" });
    }
    return this.answerTo(this.core.abi.wh_edit(this.handle, x, y, z, material));
  }

  /** Shapes smooth ground, which shows once the server has done it. Never rejects. */
  sculpt({ x, y, z, radius, shape, mode = "add", material = 0 }: Brush): Promise<Outcome> {
    const { abi, scratch, view } = this.core;
    [x, y, z, radius].forEach((value, index) => view.setFloat64(scratch + 8 * index, value, true));
    [BRUSH_SHAPES.indexOf(shape), BRUSH_MODES.indexOf(mode), material].forEach((value, index) =>
      view.setUint32(scratch + 32 + 4 * index, value, true),
    );
    return this.answerTo(abi.wh_sculpt(this.handle, scratch));
  }

  /** @internal */
  answerTo(request: number): Promise<Outcome> {
    if (request === 0) return Promise.resolve({ result: "refused", reason: this.lastError() });
    return new Promise((resolve) => this.unanswered.set(request, resolve));
  }

  private lastError(): string {
    return this.core.text(this.core.abi.wh_last_error(this.handle));
  }

  private open({ name, secret, jwt, spawn }: ConnectOptions, Socket: WebSocketClass): void {
    const { abi } = this.core;
    const join = async () => ({ protocol: abi.wh_protocol_version(), name, secret, jwt: await jwt?.(), spawn });
    // After a lost server, another of its cluster is the better guess. The one that was given gets its turn too.
    const [other] = this.otherServers.splice(Math.floor(Math.random() * this.otherServers.length), 1);
    this.transport = new Transport(other ?? this.server, join(), Socket, {
      heardOf: (servers) => (this.otherServers = servers),
      received: (payload) => {
        this.core.withBytes(payload, (at, size) => abi.wh_transport_received(this.handle, at, size));
        // A background tab's timers are throttled to once a minute, but its messages are not: they keep it ticking.
        this.update();
      },
      failed: (reason, forGood) => this.fail(reason, forGood && other === undefined),
    });
  }

  private fail(reason: string, forGood: boolean): void {
    this.core.withText(reason, (at) => this.core.abi.wh_transport_failed(this.handle, at, Number(forGood)));
    this.update();
  }

  private dispatch({ u32, u64, pos: readPos, text: readText, bytes }: Fields): void {
    const [kind, code, request, pos, version] = [EVENT_KINDS[u32()], u32(), u32(), readPos(), u64()];
    const [name, text, data] = [readText(), readText(), bytes()];
    switch (kind) {
      case "state":
        if (stateOf(code) === "ended") {
          clearInterval(this.timer);
          this.timer = undefined;
        }
        this.emit("state", { state: stateOf(code), reason: text });
        break;
      case "saved":
      case "refused":
      case "unknown":
        this.unanswered.get(request)?.({ result: kind, reason: text });
        this.unanswered.delete(request);
        break;
      case "chat":
        this.emit("chat", { name, text });
        break;
      case "game":
        this.emit("game", { name, data: dataIn(text), at: pos });
        break;
      case "fact":
        this.emit("fact", { key: name, value: dataIn(text) });
        break;
      case "types":
      case "materials":
      case "items":
        this.emit(kind, undefined);
        break;
      case "chunk":
        this.emit("chunk", pos);
        break;
      case "assets":
        this.emit("assets", { url: new URL(text, `${this.server}/`).href, key: data, version: Number(version) });
        break;
    }
  }
}
