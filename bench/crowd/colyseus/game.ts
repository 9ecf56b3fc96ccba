// What the peer's server and its load agree on.

export const TICK_MS = 50;
export const SQUARE_M = 100;
export const VIEW_M = 32;
/** Positions are replicated in 1/32 m, like those of Worldhold's near lane. */
export const STEPS_PER_M = 32;

/** A raw-bytes message, the cheapest kind: heading (16 bits of a turn), speed (cm/s, 16 bits), yaw (8 bits). */
export const INPUT_TYPE = 0;
export const INPUT_BYTES = 5;

export interface Point {
  x: number;
  z: number;
}

/** One tick of movement. The load runs it too, so that it can steer without decoding the state. */
export function advance(point: Point, input: Buffer): void {
  const heading = (input.readUInt16LE(0) / 65536) * 2 * Math.PI;
  const stride = (input.readUInt16LE(2) / 100) * (TICK_MS / 1000);
  point.x = Math.min(Math.max(point.x + Math.cos(heading) * stride, 0), SQUARE_M);
  point.z = Math.min(Math.max(point.z + Math.sin(heading) * stride, 0), SQUARE_M);
}
