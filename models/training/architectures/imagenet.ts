import { existsSync } from 'node:fs';
import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { replaceFile } from '../../runtime/bundle.js';
import type { Weights } from '../../runtime/layers.js';
import { decodeTensors } from '../../runtime/safetensors.js';
import { loadTensorFlow } from '../../runtime/tensorflow/load.js';
import { cacheFolder } from '../download/cache-folder.js';
import { fetchBytes } from '../download/fetch-bytes.js';

const MODEL = 'timm/resnet18.a1_in1k';
/** PyTorch's names for a layer's parts. Its convolutions here have no bias. */
const PARTS: Record<string, string> = {
  kernel: 'weight',
  scale: 'weight',
  offset: 'bias',
  mean: 'running_mean',
  variance: 'running_var',
};

async function checkpoint(): Promise<Buffer> {
  const path = join(cacheFolder('imagenet'), 'resnet18.safetensors');
  if (!existsSync(path)) {
    const hub = process.env.HF_ENDPOINT ?? 'https://huggingface.co';
    const bytes = await fetchBytes(`${hub}/${MODEL}/resolve/main/model.safetensors`).catch((cause: Error) => {
      throw new Error(`${cause.message}. resnet18 needs that file of ${MODEL}; a copy at ${path} will do`);
    });
    await mkdir(cacheFolder('imagenet'), { recursive: true });
    await replaceFile(path, bytes as Buffer);
  }
  return readFile(path);
}

/** Overwrites ResNet-18's weights with those learnt on ImageNet. The first call downloads them. */
export async function loadImageNetWeights(weights: Weights): Promise<void> {
  const tf = loadTensorFlow();
  const stored = decodeTensors(await checkpoint());
  for (const [name, { data }] of Object.entries(weights)) {
    const dot = name.lastIndexOf('.');
    const part = PARTS[name.slice(dot + 1)];
    if (part === undefined) continue;
    const { data: values, shape } = stored[`${name.slice(0, dot)}.${part}`];
    // PyTorch orders a kernel by output, input, row and column.
    const order = shape.length === 4 ? [2, 3, 1, 0] : [0];
    data.set(
      tf.tidy(() =>
        tf
          .tensor(values as Float32Array, shape)
          .transpose(order)
          .dataSync(),
      ),
    );
  }
}
