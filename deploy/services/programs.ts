import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { cacheFolder } from '../../models/training/download/cache-folder.js';

export const CACHE_DIR = cacheFolder('');

export const run = promisify(execFile);

export function programOnPath(name: string): string | undefined {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .map((dir) => join(dir, name))
    .find((path) => existsSync(path));
}

/** The path of a program: from PATH, or else from a conda-forge package that is installed on first use. */
export async function findProgram(name: string, condaPackage: string = name): Promise<string> {
  return programOnPath(name) ?? join(await condaPrefix(condaPackage), 'bin', name);
}

/** The folder of a conda-forge package, such as `redis-server` or `name=1.2`, installed on first use. */
export async function condaPrefix(spec: string): Promise<string> {
  const prefix = join(CACHE_DIR, 'programs', spec.replace(/[^\w.]+/g, '-'));
  const installed = join(prefix, 'installed');
  if (!existsSync(installed)) {
    const installer = ['micromamba', 'mamba', 'conda'].map(programOnPath).find(Boolean);
    if (!installer) {
      throw new Error(`Install ${spec}, or install micromamba so that it can be taken from conda-forge.`);
    }
    console.error(`Installing ${spec} from conda-forge into ${prefix}`);
    await run(installer, ['create', '-qy', '-p', prefix, '--override-channels', '-c', 'conda-forge', spec]);
    await writeFile(installed, '');
  }
  return prefix;
}

/** A folder of the cache that `fill` makes on first use. It appears whole, so processes may race for it. */
export async function cachedFolder(name: string, fill: (dir: string) => Promise<unknown>): Promise<string> {
  const dir = join(CACHE_DIR, name);
  if (existsSync(dir)) return dir;
  const partial = `${dir}.${process.pid}`;
  await mkdir(partial, { recursive: true });
  try {
    await fill(partial);
    await rename(partial, dir);
  } catch (error) {
    await rm(partial, { recursive: true, force: true });
    if (!existsSync(dir)) throw error;
  }
  return dir;
}
