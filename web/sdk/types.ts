// The world is right-handed with y up, and a voxel is a metre.

export const AIR = 0;
export const CHUNK_SIDE = 32;

/** A voxel, a chunk in steps of CHUNK_SIDE voxels, or a point in metres. */
export interface Pos {
  x: number;
  y: number;
  z: number;
}

/** While "resuming" the client is trying to get back to a server that it has lost. "ended" is for good. */
export type State = "connecting" | "playing" | "resuming" | "ended";

export interface Status {
  state: State;
  /** Why the client is not playing, for the player. Empty while nothing has failed, and after `close()`. */
  reason: string;
  /** Of payloads, since the start. */
  bytesReceived: number;
  bytesSent: number;
  /** Includes the wait for the server's tick. */
  roundTripMs: number;
  unsavedEdits: number;
  /** How often in this session the server has put the player elsewhere than was predicted. */
  corrections: number;
  /** From 1 while the server is full, and otherwise 0. `reason` says so too. */
  queuePlace: number;
  /** The server's clock, which all its clients share. It starts anew with the server. */
  serverSeconds: number;
}

export interface Input {
  /** From -1 to 1. */
  forward?: number;
  right?: number;
  /** In radians. Yaw 0 faces -z and turns left as it grows; a positive pitch looks up. */
  yaw?: number;
  pitch?: number;
  jump?: boolean;
  sink?: boolean;
  /** Held for as long as the player flies; `jump` and `sink` then go up and down. */
  fly?: boolean;
}

/** The feet, predicted and smoothed for drawing. */
export interface Player extends Pos {
  eyeY: number;
  onGround: boolean;
  mayFly: boolean;
  /** Or else placing a voxel takes an item of its material. */
  buildsFreely: boolean;
  riding: boolean;
  /** As an entity. */
  id: number;
  /** The greatest radius of its brushes; 0 unless the world is smooth. */
  brushMetres: number;
}

/** The feet, interpolated for drawing. */
export interface Entity extends Pos {
  yaw: number;
  pitch: number;
  /** Over the ground, in metres a second. */
  speed: number;
  /** Good for as long as the entity stays in view. */
  id: number;
  /** Its place in `game.types()`; 0 for a player. */
  type: number;
  /** What it rides on. The position allows for that already. */
  vehicle: number | undefined;
}

export interface EntityType {
  name: string;
  width: number;
  height: number;
  rgb: number;
  fields: string[];
}

export interface Material {
  id: number;
  name: string;
  rgb: number;
  /** 0 is not drawn; anything under 255 shows what is behind it. */
  opacity: number;
  solid: boolean;
  liquid: boolean;
}

export interface Target {
  voxel: Pos;
  /** Where a block that is placed against it goes. */
  beside: Pos;
  material: number;
  /** The player is not standing in `beside`. */
  room: boolean;
  /** Smooth, and no block. */
  isGround: boolean;
  /** Where the gaze meets it. */
  point: Pos;
}

/** One stroke on smooth ground, around a point. */
export interface Brush extends Pos {
  /** From 0.5 m. */
  radius: number;
  shape: "sphere" | "box" | "smooth";
  /** Smoothing has none. */
  mode?: "add" | "dig" | "paint";
  /** For adding and painting. */
  material?: number;
}

/** CHUNK_SIDE cells a side, each of 2 ** level voxels, placed in steps of its own size. Those of level 0 are chunks. */
export interface MeshNode extends Pos {
  level: number;
}

/** "saved": it is on the server's disk. "unknown": the server was lost before it answered. */
export interface Outcome {
  result: "saved" | "refused" | "unknown";
  /** A sentence for the player. */
  reason: string;
}

/**
 * Four vertices a quad, anticlockwise from outside: draw the triangles 0 1 2 and 0 2 3. A vertex is two words.
 * From the lowest bit of the first, 8 bits each: x, y and z in cells from the node's lowest corner, and the face (0 to 5 for
 * -x, +x, -y, +y, -z, +z). Of the second: 16 bits of material, 8 of occlusion (0 to 3), and a bit for each of x, y and
 * z that is set at the quad's high end.
 */
export interface ChunkMesh {
  opaque: Uint32Array;
  translucent: Uint32Array;
  /** The ground of a smooth world. A vertex is three words, laid out as wh_smooth_vertex in worldhold.h. */
  smooth: Uint32Array;
}

/** A stack, which currency is too, or one unique item. */
export interface Item {
  kind: string;
  amount: number;
  /** Only a unique item has one. In a request, it is all that counts. */
  id?: bigint;
  /** A unique item's own text. */
  data?: string;
}

export interface Trade {
  /** An entity. */
  partner: number;
  partnerName: string;
  iConfirmed: boolean;
  theyConfirmed: boolean;
  mine: Item[];
  theirs: Item[];
}
