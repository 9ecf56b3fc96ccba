import type { Controls } from "../controls.js";
import { element } from "./dom.js";

/** A window over the game. While it is open it has the mouse and the keys; Escape or a click beside it closes it. */
export class Panel {
  private readonly dialog: HTMLDialogElement;

  constructor(
    private readonly controls: Controls,
    title: string,
    ...contents: Node[]
  ) {
    const close = element("button", "close", "×");
    close.ariaLabel = "Close";
    const body = element("div", "card", element("h2", "", title), ...contents, close);
    this.dialog = document.body.appendChild(element("dialog", "panel", body));
    this.dialog.addEventListener("click", ({ target }) => {
      if (target === this.dialog || target === close) this.close();
    });
  }

  get isOpen(): boolean {
    return this.dialog.open;
  }

  onClose(listener: () => void): void {
    this.dialog.addEventListener("close", listener);
  }

  open(): void {
    document.exitPointerLock();
    if (!this.isOpen) this.dialog.showModal();
  }

  close(): void {
    this.dialog.close();
    // A focused button inside the closed dialog would keep the keys for another frame.
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    this.controls.capture();
  }
}
