export { Assets } from "./assets/assets.js";
export type { AssetRequest, AssetsOptions, Priority, Progress } from "./assets/assets.js";
export { Client, connect, makeSecret } from "./client.js";
export type { ClientEvents, ConnectOptions } from "./client.js";
export type { Items } from "./items.js";
export { MeshStream } from "./mesh-stream.js";
export type { MeshStreamOptions } from "./mesh-stream.js";
export type { WebSocketClass } from "./transport.js";
export * from "./types.js";
