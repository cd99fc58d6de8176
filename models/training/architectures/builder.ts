import type { Input, Layer, Network, Operation, Weights } from '../../runtime/layers.js';
import type { Random } from '../random.js';

/** A layer's output or a network's input, and the size of its last dimension. */
export interface Value {
  name: string;
  width: number;
}

/** Lists a network's layers and gives them their first weights. */
export class NetworkBuilder {
  readonly weights: Weights = {};
  readonly #inputs: Input[] = [];
  readonly #layers: Layer[] = [];

  constructor(readonly random: Random) {}

  input(name: string, type: Input['type'], shape: Input['shape']): Value {
    this.#inputs.push({ name, type, shape });
    return { name, width: Number(shape.at(-1)) };
  }

  finish(output: Value, heads = [output]): Network {
    return {
      inputs: this.#inputs,
      layers: this.#layers,
      output: output.name,
      heads: heads.map(({ name }) => name),
    };
  }

  embed(tokens: Value, vocabulary: number, width: number): Value {
    return this.#layer({ op: 'embed' }, [tokens], width, { table: [[vocabulary, width], 0.8] });
  }

  conv(x: Value, filters: number, size: number): Value {
    return this.#layer({ op: 'conv' }, [x], filters, { kernel: glorot([size, x.width, filters]) });
  }

  maxPool(x: Value, size: number): Value {
    return this.#layer({ op: 'maxPool', size }, [x], x.width);
  }

  globalMax(x: Value): Value {
    return this.#layer({ op: 'globalMax' }, [x], x.width);
  }

  biLstm(x: Value, units: number): Value {
    const kernel = glorot([x.width + units, 4 * units]);
    const bias = zeros(4 * units);
    const plans = { forwardKernel: kernel, forwardBias: bias, backwardKernel: kernel, backwardBias: bias };
    return this.#layer({ op: 'biLstm' }, [x], 2 * units, plans);
  }

  /** Starts with its forget gates open, or it could not carry anything over a whole URL. */
  lstm(x: Value, units: number): Value {
    const plans = { forwardKernel: glorot([x.width + units, 4 * units]), forwardBias: zeros(4 * units) };
    const states = this.#layer({ op: 'lstm' }, [x], units, plans);
    this.weights[`${states.name}.forwardBias`].data.fill(1, units, 2 * units);
    return states;
  }

  rnn(x: Value, units: number): Value {
    return this.#layer({ op: 'rnn' }, [x], units, {
      kernel: glorot([x.width + units, units]),
      bias: zeros(units),
    });
  }

  lastStep(x: Value): Value {
    return this.#layer({ op: 'lastStep' }, [x], x.width);
  }

  conv2d(
    x: Value,
    filters: number,
    { size, stride }: { size: number; stride: number },
    name?: string,
  ): Value {
    // He's bound keeps the signal alive through many layers without normalisation.
    const kernel: WeightPlan = [[size, size, x.width, filters], Math.sqrt(6 / (size * size * x.width))];
    return this.#layer({ op: 'conv2d', stride }, [x], filters, { kernel, bias: zeros(filters) }, name);
  }

  maxPool2d(x: Value, size: number, stride: number): Value {
    return this.#layer({ op: 'maxPool2d', size, stride }, [x], x.width);
  }

  /** `places` is the number of steps or pixels that `x` has. */
  flatten(x: Value, places: number): Value {
    return this.#layer({ op: 'flatten' }, [x], places * x.width);
  }

  batchNorm(x: Value, name?: string): Value {
    const plan = zeros(x.width);
    const normed = this.#layer(
      { op: 'batchNorm' },
      [x],
      x.width,
      { scale: plan, offset: plan, mean: plan, variance: plan },
      name,
    );
    for (const part of ['scale', 'variance']) this.weights[`${normed.name}.${part}`].data.fill(1);
    return normed;
  }

  dropout(x: Value, rate: number): Value {
    return this.#layer({ op: 'dropout', rate }, [x], x.width);
  }

  /** `centres` lie end to end. */
  rbf(x: Value, centres: ArrayLike<number>, gamma: number): Value {
    const count = centres.length / x.width;
    const kernels = this.#layer({ op: 'rbf', gamma }, [x], count);
    const data = new Float32Array(centres.length).map(
      (_, at) => centres[(at % count) * x.width + Math.floor(at / count)],
    );
    this.weights[`${kernels.name}.centres`] = { shape: [x.width, count], data };
    return kernels;
  }

  attention(x: Value): Value {
    return this.#layer({ op: 'attention' }, [x], x.width, { query: glorot([x.width, 1]) });
  }

  dense(x: Value, units: number, name?: string): Value {
    const plans = { kernel: glorot([x.width, units]), bias: zeros(units) };
    return this.#layer({ op: 'dense' }, [x], units, plans, name);
  }

  relu(x: Value): Value {
    return this.#layer({ op: 'relu' }, [x], x.width);
  }

  slice(x: Value, start: number, end: number): Value {
    return this.#layer({ op: 'slice', start, end }, [x], end - start);
  }

  concat(...parts: Value[]): Value {
    const width = parts.reduce((sum, part) => sum + part.width, 0);
    return this.#layer({ op: 'concat' }, parts, width);
  }

  add(...terms: Value[]): Value {
    return this.#layer({ op: 'add' }, terms, terms[0].width);
  }

  #layer(
    operation: Operation,
    inputs: Value[],
    width: number,
    plans: Record<string, WeightPlan> = {},
    name = `${operation.op}${this.#layers.length}`,
  ): Value {
    this.#layers.push({ ...operation, name, inputs: inputs.map((input) => input.name) });
    for (const [part, [shape, bound]] of Object.entries(plans)) {
      const length = shape.reduce((product, size) => product * size);
      const data = new Float32Array(length).map(() => (2 * this.random.next() - 1) * bound);
      this.weights[`${name}.${part}`] = { shape, data };
    }
    return { name, width };
  }
}

/** A weight's shape, and the bound of its uniform first values. */
type WeightPlan = [shape: number[], bound: number];

function zeros(length: number): WeightPlan {
  return [[length], 0];
}

function glorot(shape: number[]): WeightPlan {
  const window = shape.slice(0, -2).reduce((product, size) => product * size, 1);
  const [inputs, outputs] = shape.slice(-2);
  return [shape, Math.sqrt(6 / (window * (inputs + outputs)))];
}
