import type { Pos } from "./types.js";

type Pointer = number;
type Flag = number;

/** The functions of worldhold.h, as WebAssembly sees them. */
export interface Abi {
  memory: WebAssembly.Memory;
  _initialize(): void;
  malloc(size: number): Pointer;
  free(pointer: Pointer): void;
  wh_protocol_version(): number;
  wh_create_hosted(thin: Flag): Pointer;
  wh_transport_received(client: Pointer, payload: Pointer, size: number): void;
  wh_transport_failed(client: Pointer, reason: Pointer, forGood: Flag): void;
  wh_update(client: Pointer): void;
  wh_get_status(client: Pointer, status: Pointer): void;
  wh_last_error(client: Pointer): Pointer;
  wh_poll_event(client: Pointer, event: Pointer): Flag;
  wh_steer(client: Pointer, input: Pointer): void;
  wh_get_player(client: Pointer, player: Pointer): Flag;
  wh_say(client: Pointer, text: Pointer): Flag;
  wh_entities(client: Pointer, count: Pointer): Pointer;
  wh_entity_name(client: Pointer, id: number): Pointer;
  wh_act(client: Pointer, name: Pointer, texts: Pointer, count: number): number;
  wh_fact(client: Pointer, key: Pointer): Pointer;
  wh_get_entity_type(client: Pointer, id: number, type: Pointer): Flag;
  wh_field_name(client: Pointer, type: number, index: number): Pointer;
  wh_entity_fields(client: Pointer, id: number, count: Pointer): Pointer;
  wh_get_material(client: Pointer, id: number, material: Pointer): Flag;
  wh_voxel(client: Pointer, x: number, y: number, z: number): number;
  wh_chunk(client: Pointer, x: number, y: number, z: number): Pointer;
  wh_land_complete(client: Pointer): Flag;
  wh_aim(client: Pointer, target: Pointer): Flag;
  wh_edit(client: Pointer, x: number, y: number, z: number, material: number): number;
  wh_sculpt(client: Pointer, brush: Pointer): number;
  wh_items(client: Pointer, list: number, count: Pointer): Pointer;
  wh_get_trade(client: Pointer, trade: Pointer): Flag;
  wh_use_items(client: Pointer, action: Pointer): number;
  wh_save_chunk(client: Pointer, x: number, y: number, z: number, size: Pointer): Pointer;
  wh_restore_chunk(client: Pointer, x: number, y: number, z: number, data: Pointer, size: number): void;
  wh_next_mesh_job(client: Pointer, viewMetres: number, job: Pointer): Flag;
  wh_set_horizon(client: Pointer, metres: number): void;
  wh_meshed_m(client: Pointer): number;
  wh_mesher_create(): Pointer;
  wh_mesher_run(mesher: Pointer, data: Pointer, size: number, mesh: Pointer): Flag;
}

export interface TransportImports {
  open(): void;
  send(payload: Uint8Array): void;
  close(): void;
}

const SCRATCH_BYTES = 256;
const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** Reads the fields of a C struct in the order of their declaration. */
export class Fields {
  constructor(
    private readonly core: Core,
    private at: Pointer,
  ) {}

  u8 = () => this.core.view.getUint8(this.next(1));
  bool = () => this.u8() !== 0;
  i32 = () => this.core.view.getInt32(this.next(4), true);
  u32 = () => this.core.view.getUint32(this.next(4), true);
  u64 = () => this.core.view.getBigUint64(this.next(8), true);
  f32 = () => this.core.view.getFloat32(this.next(4), true);
  f64 = () => this.core.view.getFloat64(this.next(8), true);
  pos = (): Pos => ({ x: this.i32(), y: this.i32(), z: this.i32() });
  text = () => this.core.text(this.u32());
  /** A copy of what a pointer and a size name. */
  bytes = () => this.core.copy(this.u32(), this.u32());

  private next(size: number): Pointer {
    const aligned = Math.ceil(this.at / size) * size;
    this.at = aligned + size;
    return aligned;
  }
}

/** One instance of the WebAssembly module, with a memory of its own that goes when this does. */
export class Core {
  /** Room for one struct that a function fills or reads. */
  readonly scratch: Pointer;
  private cachedView: DataView;

  private constructor(readonly abi: Abi) {
    abi._initialize();
    this.scratch = abi.malloc(SCRATCH_BYTES);
    this.cachedView = new DataView(abi.memory.buffer);
  }

  static async start(
    module: WebAssembly.Module,
    { transport, assets }: { transport?: TransportImports; assets?: WebAssembly.ModuleImports } = {},
  ): Promise<Core> {
    const unsupported = () => {
      throw new Error("Worldhold's WebAssembly module has met a bug of its own");
    };
    const instance = await WebAssembly.instantiate(module, {
      transport: {
        open: () => transport?.open(),
        send: (_context: Pointer, payload: Pointer, size: number) => transport?.send(core.copy(payload, size)),
        close: () => transport?.close(),
      },
      assets: assets ?? new Proxy({}, { get: () => unsupported }),
      wasi_snapshot_preview1: {
        clock_time_get(_clock: number, _precision: bigint, nanoseconds: Pointer) {
          core.view.setBigUint64(nanoseconds >>> 0, BigInt(Math.round(performance.now() * 1e6)), true);
          return 0;
        },
        // The core does no I/O. The C library brings these for its last words before an abort.
        fd_close: unsupported,
        fd_seek: unsupported,
        fd_write: unsupported,
      },
    });
    const core: Core = new Core(instance.exports as unknown as Abi);
    return core;
  }

  /** Any call into the module may grow its memory, which empties the views from before. */
  get view(): DataView {
    if (this.cachedView.buffer.byteLength === 0) this.cachedView = new DataView(this.abi.memory.buffer);
    return this.cachedView;
  }

  fields(at: Pointer = this.scratch): Fields {
    return new Fields(this, at >>> 0);
  }

  copy(at: Pointer, size: number): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.abi.memory.buffer, at >>> 0, size).slice();
  }

  /** Good until the next call into the module. */
  bytesAt(at: Pointer, size: number): Uint8Array {
    return new Uint8Array(this.abi.memory.buffer, at >>> 0, size);
  }

  text(at: Pointer): string {
    const rest = new Uint8Array(this.abi.memory.buffer, at >>> 0);
    return decoder.decode(rest.subarray(0, rest.indexOf(0)));
  }

  /** Lends `use` any number of copies in the module's memory, which it makes with `lend`. */
  withCopies<T>(use: (lend: (contents: Uint8Array | string) => Pointer) => T): T {
    const lent: Pointer[] = [];
    const result = use((contents) => {
      const bytes = typeof contents === "string" ? encoder.encode(`${contents}\0`) : contents;
      const at = this.abi.malloc(Math.max(bytes.length, 1)) >>> 0;
      if (at === 0) throw new Error("Worldhold's WebAssembly module is out of memory");
      new Uint8Array(this.abi.memory.buffer).set(bytes, at);
      lent.push(at);
      return at;
    });
    for (const at of lent) this.abi.free(at);
    return result;
  }

  withBytes<T>(bytes: Uint8Array, use: (at: Pointer, size: number) => T): T {
    return this.withCopies((lend) => use(lend(bytes), bytes.length));
  }

  withText<T>(text: string, use: (at: Pointer) => T): T {
    return this.withCopies((lend) => use(lend(text)));
  }
}
