import type { Client } from "./client.js";
import type { EntityType, Outcome, Pos } from "./types.js";

/** A game in Lua sends JSON. Other text stays as it is, and none is undefined. */
export function dataIn(text: string): unknown {
  try {
    return text === "" ? undefined : JSON.parse(text);
  } catch {
    return text;
  }
}

/** What a world's game adds: actions, world-wide state, and entities with types and fields. */
export class Game {
  /** @internal */
  constructor(private readonly client: Client) {}

  /** Asks for one of the game's actions, as the player now looks. An entity goes by its id. Never rejects. */
  act(name: string, ...values: (string | number | boolean | Pos)[]): Promise<Outcome> {
    const { core, handle } = this.client;
    const texts = values.map((each) => (typeof each === "object" ? `${each.x},${each.y},${each.z}` : String(each)));
    const request = core.withCopies((lend) => {
      const list = new Uint8Array(Uint32Array.from(texts, (text) => lend(text)).buffer);
      return core.abi.wh_act(handle, lend(name), lend(list), texts.length);
    });
    return this.client.answerTo(request);
  }

  fact(key: string): unknown {
    const { core, handle } = this.client;
    return dataIn(core.text(core.withText(key, (at) => core.abi.wh_fact(handle, at))));
  }

  /** By id. Keep the list until the next "types" event. */
  types(): EntityType[] {
    const { core, handle } = this.client;
    const all: EntityType[] = [];
    while (core.abi.wh_get_entity_type(handle, all.length, core.scratch)) {
      const { text, f32, u32 } = core.fields();
      const shape = { name: text(), width: f32(), height: f32(), rgb: u32() };
      const fields = Array.from({ length: u32() }, (_, index) => this.fieldName(all.length, index));
      all.push({ ...shape, fields });
    }
    return all;
  }

  /** The fields that this player is told, of an entity or of its own avatar. */
  fieldsOf({ id, type = 0 }: { id: number; type?: number }): Record<string, number> {
    const { core, handle } = this.client;
    const { f64 } = core.fields(core.abi.wh_entity_fields(handle, id, core.scratch));
    const values = Array.from({ length: core.fields().u32() }, f64);
    return Object.fromEntries(
      values.flatMap((value, index) => (Number.isNaN(value) ? [] : [[this.fieldName(type, index), value]])),
    );
  }

  private fieldName(type: number, index: number): string {
    const { core, handle } = this.client;
    const name = core.abi.wh_field_name(handle, type, index);
    return name === 0 ? "" : core.text(name);
  }
}
