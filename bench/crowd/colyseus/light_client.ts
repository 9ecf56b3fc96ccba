import { randomBytes } from "node:crypto";
import { connect, type Socket } from "node:net";
import { Protocol } from "@colyseus/sdk";
import type { Point } from "./game.ts";

interface Seat {
  processId: string;
  roomId: string;
  sessionId: string;
}

const scratch = Buffer.alloc(256 * 1024);

/** A WebSocket frame, with a mask of zeros, around a message of under 126 bytes. */
export function frameOf(message: number[]): Buffer {
  return Buffer.from([0x82, 0x80 | message.length, 0, 0, 0, 0, ...message]);
}

/**
 * A Colyseus client that counts patches and decodes none. A thousand of the SDK's clients would need several cores,
 * and starve the server that is being measured.
 */
export class LightClient {
  bytes = 0;
  patches = 0;
  readonly socket: Socket;
  readonly joined: Promise<void>;
  private onJoined: () => void = () => undefined;
  private upgraded = false;
  /** The start of a header whose end has not arrived. */
  private partial = Buffer.alloc(0);
  private toSkip = 0;

  static async join(url: URL, roomId: string, start: Point): Promise<LightClient> {
    const request = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(start) };
    const response = await fetch(new URL(`/matchmake/joinById/${roomId}`, url), request);
    if (!response.ok) throw new Error(`Colyseus gave no seat: ${await response.text()}`);
    const client = new LightClient(url, (await response.json()) as Seat);
    await client.joined;
    return client;
  }

  private constructor(url: URL, seat: Seat) {
    this.joined = new Promise((resolve) => (this.onJoined = resolve));
    const callback = (size: number): boolean => {
      this.receive(scratch.subarray(0, size));
      return true;
    };
    this.socket = connect({ host: url.hostname, port: Number(url.port), onread: { buffer: scratch, callback } });
    this.socket.setNoDelay().on("close", () => {
      throw new Error("Colyseus dropped a client");
    });
    this.socket.write(
      `GET /${seat.processId}/${seat.roomId}?sessionId=${seat.sessionId} HTTP/1.1\r\nHost: ${url.host}\r\n` +
        "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n" +
        `Sec-WebSocket-Key: ${randomBytes(16).toString("base64")}\r\n\r\n`,
    );
  }

  private receive(arrived: Buffer): void {
    this.bytes += arrived.length;
    const data = this.partial.length > 0 ? Buffer.concat([this.partial, arrived]) : arrived;
    let at = this.toSkip;
    while (at < data.length) {
      const size = this.upgraded ? this.readFrame(data, at) : this.readUpgrade(data);
      if (size === undefined) break;
      at += size;
    }
    this.toSkip = Math.max(at - data.length, 0);
    if (at < data.length || this.partial.length > 0) this.partial = Buffer.from(data.subarray(at));
  }

  private readUpgrade(data: Buffer): number | undefined {
    const end = data.indexOf("\r\n\r\n");
    this.upgraded = end >= 0;
    return this.upgraded ? end + 4 : undefined;
  }

  /** The frame's whole size, once its header and its message's first byte are there. */
  private readFrame(data: Buffer, at: number): number | undefined {
    const short = data[at + 1] ?? 0;
    const header = short < 126 ? 2 : short === 126 ? 4 : 10;
    const code = data[at + header];
    if (code === undefined) return undefined;
    if (code === Protocol.JOIN_ROOM) this.socket.write(frameOf([Protocol.JOIN_ROOM]));
    if (code === Protocol.ROOM_STATE) this.onJoined();
    if (code === Protocol.ROOM_STATE_PATCH) this.patches++;
    return header + (short < 126 ? short : short === 126 ? data.readUInt16BE(at + 2) : data.readUInt32BE(at + 6));
  }
}
