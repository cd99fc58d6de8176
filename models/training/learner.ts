import { POOLED_WIDTH } from '../runtime/hashed-branch.js';
import type { Batch, Network, Weights } from '../runtime/layers.js';
import { forward, toTensors } from '../runtime/tensorflow/forward.js';
import type { TensorFlow } from '../runtime/tensorflow/load.js';
import { Features, TEXT_BAGS } from '../url/features.js';
import { paddedLength, writeTokens } from '../url/tokens.js';
import type { Example } from './examples.js';
import { crossEntropy } from './loss.js';
import { adam, TrainableBranch } from './optimisers.js';
import type { Random } from './random.js';
import { RECIPE } from './recipe.js';

/** Everything that training changes. A checkpoint stores it whole. */
export interface LearnerState {
  weights: Weights;
  moments: Weights;
  table: Float32Array;
  squares: Float32Array;
}

export interface Design {
  network: Network;
  classes: string[];
  learningRate: number;
}

/** Takes steps of gradient descent: the network on TensorFlow, the hashed branch's rows beside it. */
export class Learner {
  readonly #branch: TrainableBranch;
  readonly #features = Array.from({ length: RECIPE.batchSize }, () => new Features());

  constructor(
    readonly tf: TensorFlow,
    readonly design: Design,
    readonly state: LearnerState,
  ) {
    this.#branch = new TrainableBranch(state.table, state.squares);
  }

  /** Learns from one batch at `pace` times the full learning rate. Returns the loss of each example at each head. */
  learn(examples: readonly Example[], step: number, pace: number, random: Random): number[] {
    const { weights, moments } = this.state;
    const classCount = this.design.classes.length;
    const { losses, gradients } = this.#differentiate(this.encode(examples, random), examples);
    for (const [name, { data }] of Object.entries(weights)) {
      adam(data, gradients[name], moments[name].data, { rate: pace * this.design.learningRate, step });
    }
    const rate = pace * RECIPE.tableLearningRate;
    examples.forEach((_, row) => {
      this.#branch.learnPooled(this.#features[row], gradients.pooled, row * POOLED_WIDTH, rate);
      for (let index = 1; index < classCount; index++) {
        this.#branch.learnQuery(
          this.#features[row],
          index,
          gradients.evidence[row * classCount + index],
          rate,
        );
      }
    });
    return losses;
  }

  /** With `random`, some text features are dropped. */
  encode(examples: readonly Example[], random?: Random): Batch {
    const rows = examples.length;
    const length = paddedLength(examples[0].anatomy);
    const classCount = this.design.classes.length;
    const tokens = { shape: [rows, length], data: new Int32Array(rows * length) };
    const pooled = { shape: [rows, POOLED_WIDTH], data: new Float32Array(rows * POOLED_WIDTH) };
    const evidence = { shape: [rows, classCount], data: new Float32Array(rows * classCount) };
    examples.forEach(({ anatomy, standings }, row) => {
      const features = this.#features[row];
      features.read(anatomy, standings);
      if (random) dropTextFeatures(features, random);
      writeTokens(anatomy, tokens.data, row * length);
      this.#branch.pool(features, pooled.data, row * POOLED_WIDTH);
      this.#branch.weighQuery(features, evidence.data, row * classCount, classCount);
    });
    return { tokens, pooled, evidence };
  }

  #differentiate(
    batch: Batch,
    examples: readonly Example[],
  ): { losses: number[]; gradients: Record<string, Float32Array> } {
    const { tf } = this;
    const {
      network: { layers, heads },
      classes,
    } = this.design;
    const names = [...Object.keys(this.state.weights), 'pooled', 'evidence'];
    const losses: number[] = [];
    const gradients: Record<string, Float32Array> = {};
    tf.tidy(() => {
      const tensors = toTensors(tf, { ...batch, ...this.state.weights });
      const objective = (): ReturnType<TensorFlow['sum']> => {
        const valueAt = forward(tf, layers, tensors);
        const logits = tf.concat(heads.map((head) => valueAt(head)));
        const slopes = Float32Array.from(logits.dataSync());
        for (let row = 0; row < logits.shape[0]; row++) {
          losses.push(
            crossEntropy(slopes, row * classes.length, classes, examples[row % examples.length].label),
          );
        }
        // This sum has the loss's gradient, for two operations instead of the loss's dozens.
        return logits.mul(tf.tensor(slopes, logits.shape)).sum();
      };
      tf.grads(objective)(names.map((name) => tensors[name])).forEach((gradient, index) => {
        gradients[names[index]] = gradient.dataSync() as Float32Array;
      });
    });
    return { losses, gradients };
  }
}

function dropTextFeatures({ hashes, bagEnds }: Features, random: Random): void {
  let kept = 0;
  for (let bag = 0, index = 0; bag < bagEnds.length; bag++) {
    for (; index < bagEnds[bag]; index++) {
      if (bag >= TEXT_BAGS || !random.chance(RECIPE.featureDropout)) hashes[kept++] = hashes[index];
    }
    bagEnds[bag] = kept;
  }
}
