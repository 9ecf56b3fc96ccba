// Which player this tab is. A second login of a name throws out the first, so no two tabs may pick the same one.
import { type Client, makeSecret } from "worldhold";
import { browserMemory, tabMemory } from "./memory.js";

export interface Identity {
  name: string;
  secret: string;
}

interface Stored extends Identity {
  /** When it was last in the world; 0 if the server has never let it in. */
  playedAt: number;
  /** A tab is using it until then. Web Locks would be exact, but a page from http:// on a LAN has none. */
  heldUntil: number;
}

const PLAYER_PREFIX = "worldhold.1.player.";
const TAB_PLAYER = "worldhold.1.name";
const RENEW_EVERY_MS = 5000;
/** A background tab's timers may fire only once a minute. */
const HOLD_MS = 90_000;

const MOODS = "Bold Brave Bright Calm Clever Eager Gentle Happy Jolly Keen Kind Lucky Merry Nimble Quick Sunny".split(
  " ",
);
const ANIMALS = "Badger Beaver Crane Finch Fox Gecko Hare Heron Lynx Marten Mole Newt Otter Owl Panda Wren".split(" ");

const keyOf = (name: string) => PLAYER_PREFIX + name.toLowerCase();

function storedAt(key: string): Stored | undefined {
  const stored = browserMemory.get(key) as Partial<Stored> | null | undefined;
  return typeof stored?.name === "string" && typeof stored.secret === "string" ? (stored as Stored) : undefined;
}

function inventName(): string {
  const pick = (words: string[]) => words[Math.floor(Math.random() * words.length)] ?? "";
  return `${pick(MOODS)} ${pick(ANIMALS)} ${Math.floor(100 + Math.random() * 900)}`;
}

function pickName(): string {
  const isFree = (player: Stored | undefined) => (player?.heldUntil ?? 0) < Date.now();
  const own = tabMemory.get(TAB_PLAYER);
  // A duplicated tab inherits the name, which is then held. So it is after a crash, but that ends in a reload.
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  if (typeof own === "string" && (navigation?.type === "reload" || isFree(storedAt(keyOf(own))))) return own;
  const [latest] = browserMemory
    .keys()
    .flatMap((key) => (key.startsWith(PLAYER_PREFIX) ? (storedAt(key) ?? []) : []))
    .filter((player) => player.playedAt > 0 && isFree(player))
    .sort((a, b) => b.playedAt - a.playedAt);
  return latest?.name ?? inventName();
}

function amend(identity: Identity, changes: Partial<Stored>): void {
  const key = keyOf(identity.name);
  browserMemory.set(key, { playedAt: 0, ...storedAt(key), ...identity, ...changes });
}

/** The tab's own player, or else the last one that no other tab is using, or else a new one. */
export function takeIdentity(): Identity {
  const name = pickName();
  const identity = { name, secret: storedAt(keyOf(name))?.secret ?? makeSecret() };
  tabMemory.set(TAB_PLAYER, name);
  amend(identity, { heldUntil: Date.now() + HOLD_MS });
  return identity;
}

/** Keeps other tabs off the identity for as long as the client runs and the page is open. */
export function holdIdentity(identity: Identity, client: Client): void {
  const renew = () => {
    const playing = client.status().state === "playing";
    amend(identity, { heldUntil: Date.now() + HOLD_MS, ...(playing && { playedAt: Date.now() }) });
  };
  const timer = setInterval(renew, RENEW_EVERY_MS);
  const release = () => amend(identity, { heldUntil: 0 });
  addEventListener("pagehide", release);
  client.on("state", ({ state }) => {
    if (state === "playing") renew();
    if (state !== "ended") return;
    // Another tab may have taken it over, so the hold is left to run out.
    clearInterval(timer);
    removeEventListener("pagehide", release);
  });
}

export function restartAs(name: string): void {
  tabMemory.set(TAB_PLAYER, name);
  location.reload();
}
