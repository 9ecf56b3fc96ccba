import type { ClientEvents } from "worldhold";
import { find } from "./dom.js";

const TOAST_MS = 2500;

/** The core and the server word their reasons as clauses. */
function sentence(reason: string): string {
  return reason.charAt(0).toUpperCase() + reason.slice(1) + (/[.?!]$|^$/.test(reason) ? "" : ".");
}

/** A line that fades by itself. */
export function toast(reason: string): void {
  const line = find("toast", HTMLElement);
  line.textContent = sentence(reason);
  // Only what is shown later lies above an open window.
  line.togglePopover(false);
  line.togglePopover(true);
  line.animate({ opacity: [1, 1, 1, 0] }, TOAST_MS);
}

function showNotice(title: string, reason: string): void {
  find("notice", HTMLElement).hidden = title === "";
  find("notice-title", HTMLElement).textContent = title;
  find("notice-reason", HTMLElement).textContent = sentence(reason);
}

/** Says why the game cannot go on. */
export function showFailure(title: string, reason: string): void {
  document.body.dataset.state = "ended";
  document.exitPointerLock();
  showNotice(title, reason);
  find("retry", HTMLElement).onclick = () => location.reload();
}

export function showState({ state, reason }: ClientEvents["state"]): void {
  const before = document.body.dataset.state;
  if (before === "ended") return;
  document.body.dataset.state = state;
  if (state === "ended") showFailure(before === "connecting" ? "Could not join" : "Disconnected", reason);
  else showNotice({ connecting: "Joining…", resuming: "Server lost. Reconnecting…", playing: "" }[state], reason);
}
