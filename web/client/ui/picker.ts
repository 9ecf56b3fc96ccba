import type { Controls } from "../controls.js";
import type { Palette } from "../render/palette.js";
import { element, onSubmit } from "./dom.js";
import type { Hotbar } from "./hotbar.js";
import { iconOf } from "./icon.js";
import { Panel } from "./panel.js";

/** An imported world may have tens of thousands. */
const SHOWN_MAX = 120;

/** The window that lists all the world's materials. */
export function setUpPicker(controls: Controls, palette: Palette, hotbar: Hotbar): void {
  const search = element("input", "");
  search.placeholder = search.ariaLabel = "Search";
  const [form, grid, more] = [element("form", "", search), element("div", "grid"), element("p", "quiet")];
  const panel = new Panel(controls, "Materials", form, grid, more);

  const list = () => {
    const wanted = search.value.trim().toLowerCase();
    const found = palette.materials.filter(({ name, opacity }) => opacity > 0 && name.toLowerCase().includes(wanted));
    const choices = found.slice(0, SHOWN_MAX).map((material) => {
      const choice = element("button", "choice", iconOf(material, palette), element("span", "", material.name));
      choice.title = material.name;
      choice.addEventListener("click", () => {
        hotbar.hold(material.id);
        panel.close();
      });
      return choice;
    });
    grid.replaceChildren(...choices);
    const hidden = found.length - choices.length;
    more.textContent =
      found.length === 0 ? "Nothing has that name." : hidden > 0 ? `Search to see ${hidden} more.` : "";
  };

  search.addEventListener("input", list);
  onSubmit(form, () => grid.querySelector("button")?.click());
  controls.bind("KeyB", () => {
    search.value = "";
    list();
    panel.open();
  });
}
