// Joins a world, and prints the first player that it sees moving. A browser needs neither `ws` nor node:crypto.
import { randomUUID } from "node:crypto";
import { connect } from "worldhold";
import { WebSocket } from "ws";

const [url, name] = process.argv.slice(2);
if (url === undefined || name === undefined) throw new Error("usage: watch URL NAME");

// A game would save the secret, to come back under the same name.
const client = await connect({ url, name, secret: randomUUID(), WebSocket });
client.on("state", ({ state, reason }) => {
  if (reason !== "") console.error(reason);
  if (state === "ended" && reason !== "") process.exitCode = 1;
});

client.on("update", () => {
  const mover = client.entities().find(({ id, speed }) => speed > 0 && client.nameOf(id) !== "");
  if (mover === undefined) return;
  const place = [mover.x, mover.y, mover.z].map((metres) => metres.toFixed(1)).join(", ");
  console.log(`${client.nameOf(mover.id)} is moving at ${place}`);
  client.close();
});
