/** As much of a WebSocket as the client uses: the browser's and that of the npm package `ws` both fit. */
export type WebSocketClass = new (url: string) => {
  binaryType: string;
  readonly readyState: number;
  readonly bufferedAmount: number;
  send(data: Uint8Array): void;
  close(): void;
  addEventListener(type: "open" | "error", listener: () => void): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
  addEventListener(type: "close", listener: (event: { reason: string }) => void): void;
};

export interface TransportReports {
  received(payload: Uint8Array): void;
  failed(reason: string, forGood: boolean): void;
  /** In a cluster: the other servers that take players. */
  heardOf(servers: string[]): void;
}

const OPEN = 1;
/** With this much unsent, a new payload would only be late. */
const BACKLOG_BYTES_MAX = 8192;

async function refusalIn(response: Response): Promise<string> {
  const body: unknown = await response.json().catch(() => null);
  if (typeof body === "object" && body !== null && "error" in body && typeof body.error === "string") return body.error;
  return `${response.url} answered ${response.status}: is it a Worldhold server?`;
}

/** One try at a connection: a token over HTTP, and then a WebSocket. It reports nothing once it is closed. */
export class Transport {
  private readonly closing = new AbortController();
  private socket: InstanceType<WebSocketClass> | undefined;

  /** `server` has no slash at its end. */
  constructor(
    private readonly server: string,
    join: Promise<object>,
    private readonly Socket: WebSocketClass,
    private readonly reports: TransportReports,
  ) {
    this.open(join).catch(() => {
      // A browser does not tell a page whether the server was away or turned down its origin.
      const foreign = "location" in globalThis && new URL(server).origin !== location.origin;
      const hint = foreign ? `, or its setting allowed_origins lacks ${location.origin}` : "";
      this.fail(`cannot reach the server at ${server}${hint}`);
    });
  }

  send(payload: Uint8Array): void {
    if (this.socket?.readyState === OPEN && this.socket.bufferedAmount < BACKLOG_BYTES_MAX) this.socket.send(payload);
  }

  close(): void {
    this.closing.abort();
    this.socket?.close();
  }

  private async open(join: Promise<object>): Promise<void> {
    const { signal } = this.closing;
    // A string goes as text/plain, which needs no preflight.
    const body = JSON.stringify({ ...(await join), transport: "websocket" });
    const response = await fetch(`${this.server}/join`, { method: "POST", body, signal });
    const others = response.headers.get("Worldhold-Servers");
    // A secret that was sent with TLS stays away from those without.
    if (others)
      this.reports.heardOf(
        others.split(" ").filter((url) => url.startsWith("https:") || this.server.startsWith("http:")),
      );
    if (!response.ok) {
      this.fail(await refusalIn(response), response.status < 500 && response.status !== 429);
      return;
    }
    const token = new Uint8Array(await response.arrayBuffer());
    if (signal.aborted) return;

    const socket = (this.socket = new this.Socket(`${this.server.replace(/^http/, "ws")}/play`));
    socket.binaryType = "arraybuffer";
    socket.addEventListener("open", () => socket.send(token));
    socket.addEventListener("message", ({ data }) => {
      if (!signal.aborted && data instanceof ArrayBuffer) this.reports.received(new Uint8Array(data));
    });
    socket.addEventListener("error", () => this.fail("the connection to the server failed"));
    socket.addEventListener("close", ({ reason }) => this.fail(reason || "the connection to the server was lost"));
  }

  private fail(reason: string, forGood = false): void {
    if (!this.closing.signal.aborted) this.reports.failed(reason, forGood);
  }
}
