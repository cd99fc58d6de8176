import type { WriteStream } from 'node:tty';

const REDRAW_MS = 500;
const BAR_WIDTH = 24;

/** One line that follows a long scan. It first appears after half a second, so short scans show none. */
export class Progress {
  bytes = 0;
  records = 0;
  readonly #started = performance.now();
  readonly #timer: NodeJS.Timeout | undefined;

  /** With no terminal it only counts. `totalBytes` is 0 where the size is unknown. */
  constructor(
    private readonly terminal: WriteStream | undefined,
    private readonly totalBytes: number,
  ) {
    this.#timer = terminal && setInterval(() => this.#draw(), REDRAW_MS).unref();
  }

  /** Makes room for another message. */
  clear(): void {
    this.terminal?.write('\r\x1b[K');
  }

  stop(): void {
    clearInterval(this.#timer);
    this.clear();
  }

  #draw(): void {
    const rate = Math.round((1000 * this.records) / (performance.now() - this.#started));
    const share = Math.min(1, this.bytes / this.totalBytes);
    const bar = `${'█'.repeat(share * BAR_WIDTH || 0).padEnd(BAR_WIDTH, '░')} ${Math.floor(100 * share)}%  `;
    this.clear();
    this.terminal?.write(
      `${this.totalBytes > 0 ? bar : ''}${this.records.toLocaleString('en')} records, ${rate.toLocaleString('en')} a second`,
    );
  }
}
