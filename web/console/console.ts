import { find, onSubmit } from "../client/ui/dom";
import { call, keepToken, SignedOut } from "./api";
import { drawCharts, type Point } from "./charts";
import { describeCosts } from "./costs";
import { HistoryPanel } from "./history";
import { boxText, type Cluster, type Heat, type Online, WorldMap } from "./map";
import { PlayersPanel } from "./players";
import { button, fill } from "./widgets";

interface World {
  terrain: string;
  spawn: [number, number, number];
  online: number;
  problem: string;
  chunk_bytes: number;
  history_bytes: number;
  in_cluster: boolean;
}

const SLOW_EVERY = 4;

function openTab(wanted: string): void {
  for (const tab of document.querySelectorAll<HTMLElement>("[data-tab]")) {
    tab.ariaPressed = String(tab.dataset.tab === wanted);
    find(tab.dataset.tab ?? "", HTMLElement).hidden = tab.dataset.tab !== wanted;
  }
  if (wanted === "costs") fill(find("costs", HTMLElement), () => describeCosts(placeLink));
}

function showPlayer(name: string): void {
  openTab("players");
  players.show(name);
}

function showHistory(field: string, value: string): void {
  openTab("history");
  past.searchWith(field, value);
}

/** Takes a position or a box. */
function placeLink(place: string): Node {
  const [x = 0, , z = 0, farX = x, , farZ = z] = place.split(/[,:]/).map(Number);
  return button(place, "link", () => map.goTo((x + farX) / 2, (z + farZ) / 2));
}

const map = new WorldMap({ boxDrawn: (box) => showHistory("box", boxText(box)), playerPicked: showPlayer });
const players = new PlayersPanel({ place: placeLink, history: (name) => showHistory("player", name) });
const past = new HistoryPanel({
  place: placeLink,
  player: (name) => button(name, "link", () => showPlayer(name)),
  changed: () => map.tiles.outdate(),
});

async function refreshWorld(first: boolean): Promise<void> {
  const world = await call<World>("GET", "world");
  const megabytes = (bytes: number) => `${(bytes / 1e6).toFixed(1)} MB`;
  const stored = world.in_cluster ? "in a cluster" : `${megabytes(world.chunk_bytes)} of chunks`;
  find("summary", HTMLElement).textContent =
    `${world.terrain} · ${world.online} online · ${stored} · ${megabytes(world.history_bytes)} of history`;
  find("problem", HTMLElement).textContent = world.problem && `Read-only: ${world.problem}`;
  if (first) map.goTo(world.spawn[0], world.spawn[2]);
  if (world.in_cluster) map.cluster = await call<Cluster>("GET", "cluster");
  const metres = map.heatMetres;
  const heat = (since: string, size: number) =>
    call<Heat[]>("GET", "history/heat", { box: boxText(map.view), since, metres: String(size) });
  map.heat = { metres, cells: await heat("1h", metres) };
  for (const [x, z] of await heat("10s", 128)) map.tiles.outdate(x, z);
}

async function refresh(round: number): Promise<void> {
  if (round % SLOW_EVERY === 0) await refreshWorld(round === 0);
  map.players = await call<Online[]>("GET", "online");
  map.redraw();
  players.list(map.players);
  drawCharts(find("charts", HTMLElement), await call<Point[]>("GET", "charts"));
}

async function run(): Promise<void> {
  for (let round = 0; ; await new Promise((resolve) => setTimeout(resolve, 1000))) {
    try {
      if (!document.hidden) await refresh(round++);
    } catch (error) {
      if (error instanceof SignedOut) break;
      find("problem", HTMLElement).textContent =
        `The server does not answer: ${error instanceof Error ? error.message : ""}`;
    }
  }
  find("sign-in", HTMLElement).hidden = false;
}

function takeTokenFromLink(): void {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) keepToken(token);
  history.replaceState(null, "", location.pathname);
}

takeTokenFromLink();
addEventListener("hashchange", () => {
  takeTokenFromLink();
  location.reload();
});
onSubmit(find("sign-in", HTMLFormElement), () => {
  keepToken(find("token", HTMLInputElement).value.trim());
  location.reload();
});
for (const tab of document.querySelectorAll<HTMLElement>("[data-tab]"))
  tab.addEventListener("click", () => openTab(tab.dataset.tab ?? ""));
void run();
