export interface Detail {
  name: string;
  viewMetres: number;
  horizonMetres: number;
  shadows: boolean;
  pixelRatioMax: number;
}

const HIGHEST: Detail = { name: "highest", viewMetres: 256, horizonMetres: 16384, shadows: true, pixelRatioMax: 2 };

export const DETAILS: Detail[] = [
  HIGHEST,
  { name: "high", viewMetres: 192, horizonMetres: 8192, shadows: true, pixelRatioMax: 1.25 },
  { name: "medium", viewMetres: 128, horizonMetres: 8192, shadows: true, pixelRatioMax: 1 },
  { name: "low", viewMetres: 96, horizonMetres: 2048, shadows: false, pixelRatioMax: 1 },
  { name: "lowest", viewMetres: 64, horizonMetres: 0, shadows: false, pixelRatioMax: 0.5 },
];

/** Just over the frame time of a laptop that saves power by drawing at 30 Hz. */
const SLOW_FRAME_MS = 36;
const TRIAL_MS = 2000;
const TRIAL_FRAMES_MIN = 5;

/** The detail that the player has chosen or, with no choice, the highest that this machine keeps up with. */
export class DetailChoice {
  private chosen: Detail | undefined;
  private automatic = HIGHEST;
  private frames: number[] = [];

  constructor(name: string | null) {
    this.choose(name);
  }

  get current(): Detail {
    return this.chosen ?? this.automatic;
  }

  get isAutomatic(): boolean {
    return this.chosen === undefined;
  }

  /** Any name but a detail's means automatic. */
  choose(name: string | null): void {
    this.chosen = DETAILS.find((detail) => detail.name === name);
    this.automatic = HIGHEST;
    this.frames = [];
  }

  /** The median decides, so that a hiccup or a spell in the background costs no detail. */
  frameTook(milliseconds: number): void {
    const { frames } = this;
    frames.push(milliseconds);
    if (frames.length < TRIAL_FRAMES_MIN || frames.reduce((sum, each) => sum + each) < TRIAL_MS) return;
    const median = frames.sort((a, b) => a - b)[frames.length >> 1] ?? 0;
    if (median > SLOW_FRAME_MS) this.automatic = DETAILS[DETAILS.indexOf(this.automatic) + 1] ?? this.automatic;
    this.frames = [];
  }
}
