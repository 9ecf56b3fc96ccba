import type { Client } from "./client.js";
import type { Item, Outcome, Pos, Trade } from "./types.js";

// In the order of worldhold.h.
const LISTS = ["inventory", "mine", "theirs", "chest"] as const;
const VERBS = ["offer", "confirm", "cancel", "look", "deposit", "withdraw", "discard"] as const;
const ITEM_BYTES = 24;

interface Action {
  partner?: number;
  chest?: Pos;
  items?: Item[];
  expected?: Item[];
}

/**
 * The player's items, as the server last showed them; the client's "items" event tells of each change. An action takes
 * at most 8 items, never rejects, and takes effect once even across a reconnect.
 */
export class Items {
  /** @internal */
  constructor(private readonly client: Client) {}

  inventory(): Item[] {
    return this.list("inventory");
  }

  /** What the chest that was last looked into or used held. */
  chest(): Item[] {
    return this.list("chest");
  }

  trade(): Trade | undefined {
    const { core, handle } = this.client;
    if (!core.abi.wh_get_trade(handle, core.scratch)) return undefined;
    const { u32, text, bool } = core.fields();
    const head = { partner: u32(), partnerName: text(), iConfirmed: bool(), theyConfirmed: bool() };
    return { ...head, mine: this.list("mine"), theirs: this.list("theirs") };
  }

  /** Opens a trade with the entity if need be, and makes `items` this side of it. Both confirmations lapse. */
  offer(partner: number, items: Item[]): Promise<Outcome> {
    return this.use("offer", { partner, items });
  }

  /** Agrees to the trade as the player was shown it. Resolves once it is saved, or has changed or ended. */
  confirm({ partner, mine, theirs }: Trade): Promise<Outcome> {
    return this.use("confirm", { partner, items: mine, expected: theirs });
  }

  cancel(): Promise<Outcome> {
    return this.use("cancel", {});
  }

  look(chest: Pos): Promise<Outcome> {
    return this.use("look", { chest });
  }

  deposit(chest: Pos, items: Item[]): Promise<Outcome> {
    return this.use("deposit", { chest, items });
  }

  withdraw(chest: Pos, items: Item[]): Promise<Outcome> {
    return this.use("withdraw", { chest, items });
  }

  discard(items: Item[]): Promise<Outcome> {
    return this.use("discard", { items });
  }

  private list(list: (typeof LISTS)[number]): Item[] {
    const { core, handle } = this.client;
    const { u64, text } = core.fields(core.abi.wh_items(handle, LISTS.indexOf(list), core.scratch));
    return Array.from({ length: core.fields().u32() }, () => {
      const [amount, id, kind, data] = [Number(u64()), u64(), text(), text()];
      return id === 0n ? { kind, amount } : { kind, amount, id, data };
    });
  }

  private use(verb: (typeof VERBS)[number], { partner = 0, chest, items = [], expected = [] }: Action) {
    if (![...items, ...expected].every(({ amount }) => Number.isSafeInteger(amount))) {
      return Promise.resolve<Outcome>({ result: "refused", reason: "an amount is a whole number" });
    }
    const { core, handle } = this.client;
    const request = core.withCopies((lend) => {
      const lendItems = (list: Item[]) => {
        const view = new DataView(new ArrayBuffer(list.length * ITEM_BYTES));
        list.forEach(({ kind, amount, id = 0n }, index) => {
          view.setBigInt64(index * ITEM_BYTES, BigInt(amount), true);
          view.setBigUint64(index * ITEM_BYTES + 8, id, true);
          view.setUint32(index * ITEM_BYTES + 16, lend(kind), true);
        });
        return [lend(new Uint8Array(view.buffer)), list.length];
      };
      const { x = 0, y = 0, z = 0 } = chest ?? {};
      const action = Int32Array.of(VERBS.indexOf(verb), partner, x, y, z, ...lendItems(items), ...lendItems(expected));
      return core.abi.wh_use_items(handle, lend(new Uint8Array(action.buffer)));
    });
    return this.client.answerTo(request);
  }
}
