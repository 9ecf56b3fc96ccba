import { element, find, onSubmit } from "../client/ui/dom";
import { call, type Query } from "./api";
import { button, fill, table } from "./widgets";

interface Event {
  time: string;
  player: string | null;
  cause: string;
  action: string;
  position: string;
  voxels?: number;
  before?: string;
  after?: string;
  item?: string;
  amount?: number;
}

interface Report {
  rollback: number | null;
  changes: number;
  voxels: number;
  spared: number;
  items: {
    player: string;
    kind: string;
    taken: number;
    returned: number;
    missing: number;
    traded_on: { to: string; amount: number }[];
  }[];
}

function describe({ action, voxels = 1, before, after = "", item, amount = 0 }: Event): string {
  if (item !== undefined) return `${amount > 0 ? "+" : ""}${amount} ${item}`;
  return before === undefined ? `${action} ${after}` : `${voxels > 1 ? `${voxels} × ` : ""}${before} → ${after}`;
}

/** A time of day without a zone is meant in the browser's. */
function withZone(time: string): string {
  const lacksZone = /(:\d\d|^\d{4}-\d\d?-\d\d?|today|yesterday)$/i.test(time) && !/[ \d][+-]\d\d?:\d\d$/.test(time);
  return lacksZone ? `${time} ${Intl.DateTimeFormat().resolvedOptions().timeZone}` : time;
}

export class HistoryPanel {
  private readonly form = find("filter", HTMLFormElement);
  private readonly report = find("report", HTMLElement);

  constructor(
    private readonly links: { place: (position: string) => Node; player: (name: string) => Node; changed: () => void },
  ) {
    onSubmit(this.form, () => this.search());
    find("preview", HTMLElement).addEventListener("click", () => this.rollBack(this.filter(), false));
    // What is applied has to be what was previewed.
    this.form.addEventListener("input", () => this.report.replaceChildren());
  }

  searchWith(field: string, value: string): void {
    const input = this.form.elements.namedItem(field);
    if (input instanceof HTMLInputElement) input.value = value;
    this.report.replaceChildren();
    this.search();
  }

  private filter(): Query {
    const query: Query = {};
    for (const [name, value] of new FormData(this.form)) {
      const text = typeof value === "string" ? value.trim() : "";
      if (text) query[name] = name === "since" || name === "until" ? withZone(text) : text;
    }
    return query;
  }

  private search(): void {
    fill(find("events", HTMLElement), async () => {
      const { events, more } = await call<{ events: Event[]; more: boolean }>("GET", "history", {
        ...this.filter(),
        limit: "200",
      });
      const rows = events.map((event) => [
        new Date(event.time).toLocaleString(undefined, {
          month: "short",
          day: "numeric",
          hour: "2-digit",
          minute: "2-digit",
          hourCycle: "h23",
        }),
        event.player === null ? `(${event.cause})` : this.links.player(event.player),
        describe(event),
        this.links.place(event.position),
      ]);
      return [
        table(["When", "Who", "What", "Where"], rows, "Nothing matches."),
        element("p", "quiet", more ? "There is more before these." : ""),
      ];
    });
  }

  private rollBack(filter: Query, apply: boolean): void {
    this.report.replaceChildren("Working…");
    fill(this.report, async () => {
      const { rollback, changes, voxels, spared, items } = await call<Report>("POST", "rollbacks", {
        ...filter,
        apply: String(apply),
      });
      if (changes === 0) return [element("p", "", "Nothing in the history matches.")];
      if (apply) {
        this.links.changed();
        this.search();
      }
      const loot = items.map((item) => [
        this.links.player(item.player),
        item.kind,
        item.returned - item.taken,
        [item.missing, ...item.traded_on.map(({ to, amount }) => `${amount} to ${to}`)].join(", "),
      ]);
      return [
        element(
          "p",
          "",
          `${apply ? "Restored" : "This would restore"} ${voxels.toLocaleString()} voxels. ${spared.toLocaleString()} that others have changed since are spared.`,
        ),
        table(["Player", "Item", "Change", "Missing"], loot, "No items move."),
        apply
          ? button(`Undo rollback ${rollback ?? ""}`, "", () => this.rollBack({ rollback: String(rollback) }, true))
          : button("Roll back", "danger", () => this.rollBack(filter, true)),
      ];
    });
  }
}
