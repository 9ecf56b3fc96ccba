import { element } from "../client/ui/dom";

export type Cell = Node | string | number;

export function table(heads: string[], rows: Cell[][], whenEmpty: string): HTMLElement {
  if (rows.length === 0) return element("p", "quiet", whenEmpty);
  const row = (tag: "th" | "td", cells: Cell[]) =>
    element(
      "tr",
      "",
      ...cells.map((cell) => element(tag, "", typeof cell === "number" ? cell.toLocaleString() : cell)),
    );
  return element("table", "", row("th", heads), ...rows.map((cells) => row("td", cells)));
}

export function button(label: string, className: string, action: () => void): HTMLButtonElement {
  const made = element("button", className, label);
  made.type = "button";
  made.addEventListener("click", action);
  return made;
}

/** Shows what `make` gives, or why it has failed. */
export function fill(place: HTMLElement, make: () => Promise<Node[]>): void {
  make().then(
    (nodes) => place.replaceChildren(...nodes),
    (error: unknown) => place.replaceChildren(element("p", "", error instanceof Error ? error.message : String(error))),
  );
}

/** Gives a canvas as many pixels as it covers, and a context that draws in CSS pixels. */
export function prepare(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const context = canvas.getContext("2d");
  if (!context) throw new Error("this browser cannot draw");
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}
