/** All that we put into one agent's model in a day, over all its sessions. */
export class Model {
  /** Characters by source. */
  readonly sources = new Map<string, number>();
  readonly #texts: string[] = [];

  give(source: string, text: string): void {
    this.sources.set(source, (this.sources.get(source) ?? 0) + text.length);
    this.#texts.push(text);
  }

  get characters(): number {
    return this.#texts.reduce((sum, text) => sum + text.length, 0);
  }

  wasGiven(marker: string): boolean {
    return this.#texts.some((text) => text.includes(marker));
  }
}
