import { existsSync } from 'node:fs';
import { copyFile, mkdir, readdir, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { condaPrefix, findProgram, run } from '../services/programs.js';

// Gives @tensorflow/tfjs-node-gpu the native library that npm does not carry. `make build` runs this.

const PACKAGE = '@tensorflow/tfjs-node-gpu';
const PACKAGE_DIR = dirname(fileURLToPath(import.meta.resolve(`${PACKAGE}/package.json`)));
const BINDING = join(PACKAGE_DIR, 'lib', 'napi-v8', 'tfjs_binding.node');
const OWN_RUNTIME = 'libstdc++-conda.so';

/** The package's own installer downloads TensorFlow 2.9 for CUDA 11 from outside npm. */
async function fromMakers(): Promise<void> {
  await run('npm', ['rebuild', PACKAGE, '--ignore-scripts=false']);
}

/** Compiles the package's binding against conda-forge's CPU build. */
async function fromCondaForge(): Promise<void> {
  const prefix = await condaPrefix('libtensorflow=2.19.1=cpu*');
  const lib = join(prefix, 'lib');
  await useOwnCppRuntime(lib);
  await mkdir(dirname(BINDING), { recursive: true });
  await run('g++', [
    ...['-O2', '-std=c++17', '-shared', '-fPIC', '-o', BINDING],
    ...[`-I${join(dirname(process.execPath), '..', 'include', 'node')}`, `-I${join(prefix, 'include')}`],
    ...['tfjs_backend.cc', 'tfjs_binding.cc'].map((file) => join(PACKAGE_DIR, 'binding', file)),
    ...[`-L${lib}`, '-ltensorflow', '-ltensorflow_framework', `-Wl,-rpath,${lib}`],
  ]);
}

/**
 * conda-forge's libraries need a newer libstdc++ than the one that Node has already loaded. Under another
 * name, theirs loads beside it, and nobody has to set LD_PRELOAD.
 */
async function useOwnCppRuntime(lib: string): Promise<void> {
  const runtime = join(lib, OWN_RUNTIME);
  if (existsSync(runtime)) return;
  const patchelf = await findProgram('patchelf');
  for (const entry of await readdir(lib, { withFileTypes: true })) {
    if (!entry.isFile() || !/\.so\.\d/.test(entry.name) || entry.name.startsWith('libstdc++')) continue;
    const path = join(lib, entry.name);
    if (!(await run(patchelf, ['--print-needed', path])).stdout.includes('libstdc++.so.6')) continue;
    // Written anew, because the file is a hard link into conda's package cache.
    await run(patchelf, ['--replace-needed', 'libstdc++.so.6', OWN_RUNTIME, '--output', `${path}.new`, path]);
    await rename(`${path}.new`, path);
  }
  await copyFile(join(lib, 'libstdc++.so.6'), `${runtime}.new`);
  await run(patchelf, ['--set-soname', OWN_RUNTIME, `${runtime}.new`]);
  await rename(`${runtime}.new`, runtime);
}

async function provide(): Promise<void> {
  const routes = existsSync('/dev/nvidiactl') ? [fromMakers, fromCondaForge] : [fromCondaForge, fromMakers];
  const failures: string[] = [];
  for (const route of routes) {
    try {
      return await route();
    } catch (error) {
      failures.push((error as Error).message.trim().split('\n')[0]);
    }
  }
  console.error('TensorFlow is not available. Everything works but `train` and `--engine tensorflow`.');
  for (const failure of failures) console.error(`  ${failure}`);
}

if (!existsSync(BINDING)) await provide();
