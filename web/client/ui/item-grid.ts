import type { Item, Outcome } from "worldhold";
import type { Palette } from "../render/palette.js";
import { element } from "./dom.js";
import { iconOf } from "./icon.js";
import { toast } from "./messages.js";

export function reportRefusal(outcome: Promise<Outcome>): void {
  void outcome.then(({ result, reason }) => {
    if (result === "refused") toast(reason);
  });
}

/** What is no material gets a disc, in a colour of its name. */
function tokenOf(kind: string): HTMLElement {
  const token = element("span", "icon token", Array.from(kind.toUpperCase())[0] ?? "");
  const hue =
    kind === "coin" ? 45 : Array.from(kind).reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 360, 0);
  token.style.background = `hsl(${hue} 80% 62%)`;
  return token;
}

/** A titled grid of items. A click picks one of a stack, and with Shift all of it. */
export class ItemGrid {
  readonly element: HTMLElement;
  readonly title = element("h3", "quiet");
  private readonly grid = element("div", "grid items");

  constructor(
    private readonly palette: Palette,
    private readonly onPick?: (item: Item) => void,
  ) {
    this.element = element("section", "", this.title, this.grid);
  }

  show(title: string, items: Item[]): void {
    this.title.textContent = title;
    const cells = items.map((item) => {
      const material = this.palette.materials.find(({ name }) => name === item.kind);
      const cell = element(
        "button",
        "choice",
        material ? iconOf(material, this.palette) : tokenOf(item.kind),
        element("span", "", item.kind),
        element("b", "", item.id === undefined ? item.amount.toLocaleString("en") : "unique"),
      );
      cell.title = item.data ?? item.kind;
      cell.disabled = this.onPick === undefined;
      cell.addEventListener("click", ({ shiftKey }) => this.onPick?.(shiftKey ? item : { ...item, amount: 1 }));
      return cell;
    });
    this.grid.replaceChildren(...cells);
  }
}
