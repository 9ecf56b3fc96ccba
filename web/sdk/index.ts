export { Client, connect, makeSecret } from "./client.js";
export type { ClientEvents, ConnectOptions } from "./client.js";
export type { Items } from "./items.js";
export { MeshStream } from "./mesh-stream.js";
export type { MeshStreamOptions } from "./mesh-stream.js";
export type { WebSocketClass } from "./transport.js";
export * from "./types.js";
