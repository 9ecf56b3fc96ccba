import type { Client, Item, Trade } from "worldhold";
import type { Controls } from "../controls.js";
import type { Palette } from "../render/palette.js";
import { element } from "./dom.js";
import { ItemGrid, reportRefusal } from "./item-grid.js";
import { toast } from "./messages.js";
import { Panel } from "./panel.js";

/** After the other side has changed its offer, a click that was meant for the old one must not confirm the new. */
const COOLING_MS = 800;

const isSame = (a: Item, b: Item) => a.kind === b.kind && a.id === b.id;
const summaryOf = (items: Item[]) => items.map(({ kind, amount, id }) => [kind, amount, id].join()).join("\n");

function changed(items: Item[], by: Item, sign: number): Item[] {
  const all = items.some((item) => isSame(item, by)) ? items : [...items, { ...by, amount: 0 }];
  return all
    .map((item) => (isSame(item, by) ? { ...item, amount: item.amount + sign * by.amount } : item))
    .filter(({ amount }) => amount > 0);
}

/** The window of a trade. It opens for whoever is offered one, and closing it cancels. */
export function setUpTrade(client: Client, controls: Controls, palette: Palette): void {
  let shown: Trade | undefined;
  /** Runs ahead of the server's word, so that quick clicks add up. */
  let offer: Item[] = [];
  let offersUnanswered = 0;
  let cooling: ReturnType<typeof setTimeout> | undefined;
  const changeOffer = (sign: number) => (item: Item) => {
    if (!shown) return;
    offer = changed(offer, item, sign);
    offersUnanswered++;
    const outcome = client.items.offer(shown.partner, offer);
    reportRefusal(outcome);
    void outcome.then(() => {
      offersUnanswered--;
      draw();
    });
  };
  const [mine, theirs] = [new ItemGrid(palette, changeOffer(-1)), new ItemGrid(palette)];
  const own = new ItemGrid(palette, changeOffer(1));
  const confirm = element("button", "primary", "Confirm");
  const panel = new Panel(
    controls,
    "Trade",
    element("div", "halves", mine.element, theirs.element),
    own.element,
    confirm,
  );

  function draw(): void {
    const before = shown;
    shown = client.items.trade();
    if (!shown) {
      if (panel.isOpen) panel.close();
      return;
    }
    if (offersUnanswered === 0) offer = shown.mine;
    if (summaryOf(before?.theirs ?? []) !== summaryOf(shown.theirs)) {
      clearTimeout(cooling);
      cooling = setTimeout(() => {
        cooling = undefined;
        draw();
      }, COOLING_MS);
    }
    const left = shown.mine.reduce((items, item) => changed(items, item, -1), client.items.inventory());
    mine.show(`You give${shown.iConfirmed ? " ✓" : ""}`, shown.mine);
    theirs.show(`${shown.partnerName} gives${shown.theyConfirmed ? " ✓" : ""}`, shown.theirs);
    own.show("Yours: a click offers one, and with Shift all", left);
    confirm.disabled = shown.iConfirmed || cooling !== undefined || offersUnanswered > 0;
    confirm.textContent = shown.iConfirmed ? "Waiting for the other side" : "Confirm";
    if (!before) panel.open();
  }

  client.on("items", draw);
  confirm.addEventListener("click", () => {
    if (!shown) return;
    void client.items
      .confirm(shown)
      .then(({ result, reason }) => toast(result === "saved" ? "the trade is saved" : reason));
  });
  panel.onClose(() => {
    if (shown) void client.items.cancel();
  });
}
