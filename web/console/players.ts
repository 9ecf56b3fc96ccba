import { element, find, onSubmit } from "../client/ui/dom";
import { call, type Query } from "./api";
import type { Online } from "./map";
import { button, fill, table } from "./widgets";

interface Account {
  role: string;
  banned_until: string | null;
  ban_reason: string;
  avatars: {
    name: string;
    online: boolean;
    position?: string;
    items: { kind: string; amount: number; data?: string }[];
  }[];
}

const LISTED_MAX = 200;

export class PlayersPanel {
  private readonly search = find("player-search", HTMLInputElement);
  private listed = "";

  constructor(private readonly links: { place: (position: string) => Node; history: (player: string) => void }) {
    onSubmit(find("find-player", HTMLFormElement), () => this.show(this.search.value.trim()));
  }

  list(online: Online[]): void {
    const wanted = this.search.value.trim().toLowerCase();
    const names = online
      .map(([name]) => name)
      .filter((name) => name.toLowerCase().includes(wanted))
      .sort();
    // A list that is replaced under the pointer would swallow the click.
    if (this.listed === (this.listed = JSON.stringify(names))) return;
    const rows = names.slice(0, LISTED_MAX).map((name) => [button(name, "link", () => this.show(name))]);
    find("online", HTMLElement).replaceChildren(
      table([`${names.length} online`], rows, "Nobody of that name is online."),
    );
  }

  /** After the action, if there is one. */
  show(name: string, action?: [method: string, path: string, query?: Query]): void {
    fill(find("player", HTMLElement), async () => {
      if (action) await call(action[0], action[1], { name, ...action[2] });
      const account = await call<Account>("GET", "player", { name });
      const ban = account.banned_until
        ? `, banned ${account.banned_until.replace(/^\d/, "until $&")} ${account.ban_reason}`
        : "";
      const avatars = account.avatars.flatMap((avatar) => [
        element("h2", "", avatar.name),
        element(
          "p",
          "quiet",
          `${account.role}${ban}, `,
          ...(avatar.position ? ["online at ", this.links.place(avatar.position)] : ["offline"]),
        ),
        table(
          ["Item", "Amount"],
          avatar.items.map((item) => [item.kind, item.data ?? item.amount]),
          "It holds nothing.",
        ),
      ]);
      return [...avatars, ...this.actions(name, account)];
    });
  }

  private actions(name: string, account: Account): Node[] {
    const input = (placeholder: string) => Object.assign(element("input", ""), { placeholder, ariaLabel: placeholder });
    const [reason, duration] = [input("Reason"), input("For: 2h, 7d…")];
    const ban = () =>
      this.show(name, [
        "POST",
        "player/ban",
        { reason: reason.value, ...(duration.value ? { for: duration.value } : {}) },
      ]);
    const others = [
      button("History", "", () => this.links.history(name)),
      button("Kick", "danger", () => this.show(name, ["POST", "player/kick"])),
    ];
    if (account.banned_until)
      return [
        element(
          "div",
          "row",
          ...others,
          button("Lift the ban", "", () => this.show(name, ["DELETE", "player/ban"])),
        ),
      ];
    return [element("div", "row", ...others), element("div", "row", reason, duration, button("Ban", "danger", ban))];
  }
}
