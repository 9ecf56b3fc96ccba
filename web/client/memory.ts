/** JSON values in one of the browser's storages. Where the user has blocked those, they last as long as the page. */
class Memory {
  private readonly fallback = new Map<string, string>();
  private readonly storage: Storage | undefined;

  constructor(name: "localStorage" | "sessionStorage") {
    try {
      this.storage = window[name];
    } catch {
      this.storage = undefined;
    }
  }

  keys(): string[] {
    return this.storage ? Object.keys(this.storage) : [...this.fallback.keys()];
  }

  /** Undefined if there is nothing under `key`, or nothing readable. */
  get(key: string): unknown {
    try {
      return JSON.parse(this.fallback.get(key) ?? this.storage?.getItem(key) ?? "");
    } catch {
      return undefined;
    }
  }

  set(key: string, value: unknown): void {
    try {
      if (this.storage) {
        this.storage.setItem(key, JSON.stringify(value));
        return;
      }
    } catch {
      // It is full.
    }
    this.fallback.set(key, JSON.stringify(value));
  }
}

/** Shared by all tabs, and kept between visits. */
export const browserMemory = new Memory("localStorage");
/** This tab's own, and kept across a reload. */
export const tabMemory = new Memory("sessionStorage");
