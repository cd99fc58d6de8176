import { existsSync, readdirSync } from 'node:fs';
import { type Bundle, unpackParameters } from '../bundle.js';
import type { EngineChoice, EngineName } from '../model.js';
import { largestJob, openScorer } from '../scorer.js';
import type { Engine } from './engine.js';
import { openOnnxEngine } from './onnx.js';
import { openTensorFlowEngine } from './tensorflow.js';

const FEW_ROWS = 16;
const PROBE_TOLERANCE = 0.01;

/** A named engine starts or fails. `auto` takes the first GPU engine that passes its check, else the CPU. */
export async function openEngine(bundle: Bundle, choice: EngineChoice, gpus = gpuEngines): Promise<Engine> {
  if (choice !== 'auto') return openNamed(bundle, choice);
  const cpu = await openNamed(bundle, 'cpu');
  for (const name of gpus()) {
    try {
      const gpu = await openNamed(bundle, name);
      if (await outdoes(gpu, cpu, bundle)) return gpu;
    } catch {
      // A driver or library is missing. Naming the engine shows the cause.
    }
  }
  return cpu;
}

async function openNamed(bundle: Bundle, name: EngineName): Promise<Engine> {
  try {
    return name === 'tensorflow'
      ? openTensorFlowEngine(bundle.manifest.network, unpackParameters(bundle.weights).network)
      : await openOnnxEngine(bundle.graph, name);
  } catch (cause) {
    throw new Error(`the ${name} engine cannot start: ${(cause as Error).message.split('\n')[0]}`, { cause });
  }
}

/** Without a device file, Vulkan could only offer a software device. */
export function gpuEngines(): EngineName[] {
  if (process.platform !== 'linux') return ['webgpu'];
  if (existsSync('/dev/nvidiactl')) return ['cuda', 'webgpu'];
  return existsSync('/dev/dri') && readdirSync('/dev/dri').some((file) => file.startsWith('render'))
    ? ['webgpu']
    : [];
}

/** A real GPU gives the CPU's scores in less time. A software device is so slow that a few URLs show it. */
async function outdoes(gpu: Engine, cpu: Engine, bundle: Bundle): Promise<boolean> {
  const probe = async (engine: Engine, length: number): Promise<{ scores: Float32Array; ms: number }> => {
    const views = Array.from({ length }, (_, row) => `login-${row}.example.com/account/${row ** 2}`);
    const scorer = await openScorer(bundle, engine, false);
    await scorer.score(views);
    const start = performance.now();
    const rows = await scorer.score(views);
    return {
      scores: rows.filter((_, index) => index % scorer.rowWidth === 0),
      ms: performance.now() - start,
    };
  };
  const rows = largestJob(bundle.manifest) / 4;
  const expected = await probe(cpu, rows);
  for (const length of [FEW_ROWS, rows]) {
    const { scores, ms } = await probe(gpu, length);
    const agrees = scores.every((score, row) => Math.abs(score - expected.scores[row]) < PROBE_TOLERANCE);
    if (ms >= expected.ms || !agrees) return false;
  }
  return true;
}
