import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

async function stampOfFile(path: string): Promise<string> {
  const stats = await stat(path).catch(() => undefined);
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : 'absent';
}

/** Text that changes when a file does, or any file directly in a folder. */
export async function stampOf(path: string): Promise<string> {
  const names = await readdir(path).catch(() => ['']);
  return (await Promise.all(names.map((name) => stampOfFile(join(path, name))))).join();
}

/**
 * Calls `onChange` when the path differs from `loadedStamp` and has then stayed the same for an
 * interval, so that a copy in progress is left alone. It polls because change events miss network
 * file systems and the symbolic links that Kubernetes swaps. Returns the function that stops it.
 */
export function watchPath(
  path: string,
  loadedStamp: string,
  intervalMs: number,
  onChange: () => Promise<void>,
): () => Promise<void> {
  const stopping = new AbortController();
  const tick = (): Promise<boolean> =>
    sleep(intervalMs, true, { signal: stopping.signal }).catch(() => false);
  const watching = (async () => {
    let loaded = loadedStamp;
    let previous = loadedStamp;
    while (await tick()) {
      const current = await stampOf(path);
      if (current !== loaded && current === previous) {
        loaded = current;
        await onChange();
      }
      previous = current;
    }
  })();
  return () => {
    stopping.abort();
    return watching;
  };
}
