/** Counts work under way, and makes more wait while the count is at a limit. */
export class Headroom {
  #held = 0;
  #waiting: (() => void)[] = [];

  constructor(private readonly limit: number) {}

  async room(): Promise<void> {
    while (this.#held >= this.limit) await new Promise<void>((resolve) => this.#waiting.push(resolve));
  }

  /** Counts `amount` until `work` ends, well or badly. */
  hold(amount: number, work: Promise<unknown>): void {
    this.#held += amount;
    const release = (): void => {
      this.#held -= amount;
      for (const resume of this.#waiting.splice(0)) resume();
    };
    work.then(release, release);
  }
}
