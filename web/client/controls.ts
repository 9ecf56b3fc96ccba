import type { Input } from "worldhold";
import { tabMemory } from "./memory.js";

const RADIANS_PER_PIXEL = 0.0024;
const RADIANS_PER_SECOND = 2;
const DOUBLE_TAP_MS = 280;
const STANCE = "worldhold.1.stance";

interface Stance {
  yaw: number;
  pitch: number;
  flying: boolean;
}

/** Turns the keyboard and the mouse into the player's input. Keys go by their place, so WASD works on any layout. */
export class Controls implements Stance {
  yaw = 0;
  pitch = -0.05;
  flying = false;
  private readonly held = new Set<string>();
  private readonly actions = new Map<string, () => void>();
  private jumpedAt = -Infinity;

  /** `onChange` is called at once when a key goes down or up, since a tab in the background draws no frames. */
  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly onChange: () => void,
  ) {
    Object.assign(this, tabMemory.get(STANCE));
    addEventListener("pagehide", () =>
      tabMemory.set(STANCE, { yaw: this.yaw, pitch: this.pitch, flying: this.flying }),
    );
    addEventListener("keydown", (event) => this.keyDown(event));
    addEventListener("keyup", ({ code }) => this.release(code));
    addEventListener("mouseup", ({ button }) => this.release(`Mouse${button}`));
    for (const type of ["blur", "focusin"]) addEventListener(type, () => this.release(...this.held));
    addEventListener("mousemove", ({ movementX, movementY }) => {
      if (this.captured) this.turn(-movementX * RADIANS_PER_PIXEL, -movementY * RADIANS_PER_PIXEL);
    });
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    canvas.addEventListener("mousedown", ({ button }) => {
      if (this.captured) this.press(`Mouse${button}`);
      else this.capture();
    });
    this.bind("KeyF", () => (this.flying = !this.flying));
    this.bind("Space", () => {
      const twice = performance.now() - this.jumpedAt < DOUBLE_TAP_MS;
      if (twice) this.flying = !this.flying;
      this.jumpedAt = twice ? -Infinity : performance.now();
    });
  }

  get captured(): boolean {
    return document.pointerLockElement === this.canvas;
  }

  /** A browser refuses for a moment after the player has pressed Escape; the next click then does it. */
  capture(): void {
    Promise.resolve(this.canvas.requestPointerLock()).catch(() => undefined);
  }

  /** `code` is a KeyboardEvent's, or Mouse0 to Mouse2. */
  bind(code: string, action: () => void): void {
    this.actions.set(code, action);
  }

  isBound(code: string): boolean {
    return this.actions.has(code) || /^Key[WASD]$/.test(code);
  }

  isHeld(code: string): boolean {
    return this.held.has(code);
  }

  /** The input after `seconds` more of turning by the arrow keys. */
  advance(seconds: number): Input {
    const axis = (plus: string, minus: string) => Number(this.isHeld(plus)) - Number(this.isHeld(minus));
    const angle = seconds * RADIANS_PER_SECOND;
    this.turn(axis("ArrowLeft", "ArrowRight") * angle, axis("ArrowUp", "ArrowDown") * angle);
    return {
      forward: axis("KeyW", "KeyS"),
      right: axis("KeyD", "KeyA"),
      yaw: this.yaw,
      pitch: this.pitch,
      jump: this.isHeld("Space"),
      sink: this.isHeld("ShiftLeft") || this.isHeld("ShiftRight"),
      fly: this.flying,
    };
  }

  private turn(yaw: number, pitch: number): void {
    this.yaw = (this.yaw + yaw) % (2 * Math.PI);
    this.pitch = Math.min(Math.max(this.pitch + pitch, -Math.PI / 2), Math.PI / 2);
  }

  private keyDown(event: KeyboardEvent): void {
    const elsewhere = event.target instanceof Element && event.target.closest("input, select, button, dialog") !== null;
    if (elsewhere || event.ctrlKey || event.metaKey || event.altKey) return;
    // The key that opens a text field should not also be typed into it.
    if (this.actions.has(event.code)) event.preventDefault();
    if (!event.repeat) this.press(event.code);
  }

  private press(code: string): void {
    this.held.add(code);
    this.actions.get(code)?.();
    this.onChange();
  }

  private release(...codes: string[]): void {
    for (const code of codes) this.held.delete(code);
    this.onChange();
  }
}
