import type { Client } from "worldhold";
import type { Controls } from "../controls.js";
import { element, find, onSubmit } from "./dom.js";
import { toast } from "./messages.js";

const LINES_MAX = 50;

export function setUpChat(client: Client, controls: Controls): void {
  const lines = find("chat-lines", HTMLElement);
  const form = find("chat-form", HTMLFormElement);
  const input = find("chat-input", HTMLInputElement);

  // <bdi> keeps right-to-left text from reordering what stands around it.
  client.on("chat", ({ name, text }) => {
    lines.append(element("li", "", element("bdi", "speaker", name), " ", element("bdi", "", text)));
    if (lines.childElementCount > LINES_MAX) lines.firstElementChild?.remove();
  });

  for (const code of ["Enter", "KeyT", "Slash"]) {
    controls.bind(code, () => {
      form.hidden = false;
      if (code === "Slash") input.value = "/";
      input.focus();
    });
  }
  input.addEventListener("blur", () => (form.hidden = true));
  input.addEventListener("keydown", ({ key }) => {
    if (key === "Escape") input.blur();
  });
  onSubmit(form, () => {
    try {
      if (input.value.trim() !== "") client.say(input.value);
      input.value = "";
      input.blur();
    } catch (error) {
      toast(error instanceof Error ? error.message : String(error));
    }
  });
}
