import { DetailChoice, DETAILS } from "../detail.js";
import { restartAs } from "../identity.js";
import { browserMemory } from "../memory.js";
import { find, onSubmit } from "./dom.js";

const STORED_DETAIL = "worldhold.1.detail";

export function setUpName(name: string): void {
  const input = find("name", HTMLInputElement);
  input.value = name;
  document.title = `${name} · Worldhold`;
  onSubmit(find("name-form", HTMLFormElement), () => {
    if (input.value.trim() !== name) restartAs(input.value.trim());
    input.blur();
  });
}

/** `asked` comes from the page's address, and goes before the player's stored choice. */
export function setUpDetail(asked: string | null): DetailChoice {
  const choice = new DetailChoice(asked ?? String(browserMemory.get(STORED_DETAIL)));
  const select = find("detail", HTMLSelectElement);
  select.append(...DETAILS.map(({ name, viewMetres }) => new Option(`${name}, ${viewMetres} m`, name)));
  if (!choice.isAutomatic) select.value = choice.current.name;
  select.addEventListener("change", () => {
    choice.choose(select.value);
    browserMemory.set(STORED_DETAIL, select.value);
    select.blur();
  });
  return choice;
}
