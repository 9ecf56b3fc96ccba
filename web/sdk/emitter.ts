/** Typed events. `Events` maps each name to what its listeners are given. */
export class Emitter<Events> {
  private readonly listeners: { [Name in keyof Events]?: Set<(detail: Events[Name]) => void> } = {};

  /** Returns a function that stops listening. */
  on<Name extends keyof Events>(name: Name, listener: (detail: Events[Name]) => void): () => void {
    const listeners = (this.listeners[name] ??= new Set());
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }

  protected emit<Name extends keyof Events>(name: Name, detail: Events[Name]): void {
    for (const listener of this.listeners[name] ?? []) listener(detail);
  }
}
