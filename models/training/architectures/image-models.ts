import { type Architecture, published } from './architecture.js';
import type { NetworkBuilder, Value } from './builder.js';
import { loadImageNetWeights } from './imagenet.js';

const IMAGES = { encoder: 'image', epochs: 10, batchSize: 64 } as const;

/** Layers are named as in the ImageNet checkpoint. A 32×32 picture ends as one pixel, which needs no pooling. */
function resNet18(net: NetworkBuilder, image: Value): Value {
  const normed = (x: Value, filters: number, size: number, stride: number, [conv, norm]: string[]): Value =>
    net.batchNorm(net.conv2d(x, filters, { size, stride }, conv), norm);
  let x = net.maxPool2d(net.relu(normed(image, 64, 7, 2, ['conv1', 'bn1'])), 3, 2);
  for (const [stage, filters] of [64, 128, 256, 512].entries()) {
    for (const block of [0, 1]) {
      const named = (...parts: string[]): string[] =>
        parts.map((part) => `layer${stage + 1}.${block}.${part}`);
      const stride = stage > 0 && block === 0 ? 2 : 1;
      const inner = net.relu(normed(x, filters, 3, stride, named('conv1', 'bn1')));
      const shortcut =
        stride === 1 ? x : normed(x, filters, 1, stride, named('downsample.0', 'downsample.1'));
      x = net.relu(net.add(normed(inner, filters, 3, 1, named('conv2', 'bn2')), shortcut));
    }
  }
  return net.flatten(x, 1);
}

/** The dense layers are 512 wide, as is usual for pictures this small. */
function vgg19(net: NetworkBuilder, image: Value): Value {
  let x = image;
  for (const [filters, count] of [
    [64, 2],
    [128, 2],
    [256, 4],
    [512, 4],
    [512, 4],
  ]) {
    for (let layer = 0; layer < count; layer++) x = net.relu(net.conv2d(x, filters, { size: 3, stride: 1 }));
    x = net.maxPool2d(x, 2, 2);
  }
  return net.relu(net.dense(net.relu(net.dense(net.flatten(x, 1), 512)), 512));
}

export const IMAGE_MODELS = {
  resnet18: published({
    ...IMAGES,
    learningRate: 1e-3,
    async body(net, image) {
      const features = resNet18(net, image);
      await loadImageNetWeights(net.weights);
      return features;
    },
  }),
  vgg19: published({ ...IMAGES, learningRate: 1e-4, body: vgg19 }),
} satisfies Record<string, Architecture>;
