import type { Layer, Operation, Weights } from '../../runtime/layers.js';
import type { Random } from '../random.js';

/** A layer's output or a network's input, and the size of its last dimension. */
export interface Value {
  name: string;
  width: number;
}

/** Lists a network's layers and gives them their first weights. */
export class NetworkBuilder {
  readonly layers: Layer[] = [];
  readonly weights: Weights = {};

  constructor(readonly random: Random) {}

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
    const bias: WeightPlan = [[4 * units], 0];
    const plans = { forwardKernel: kernel, forwardBias: bias, backwardKernel: kernel, backwardBias: bias };
    return this.#layer({ op: 'biLstm' }, [x], 2 * units, plans);
  }

  attention(x: Value): Value {
    return this.#layer({ op: 'attention' }, [x], x.width, { query: glorot([x.width, 1]) });
  }

  dense(x: Value, units: number, name?: string): Value {
    const plans = { kernel: glorot([x.width, units]), bias: [[units], 0] as WeightPlan };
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
    name = `${operation.op}${this.layers.length}`,
  ): Value {
    this.layers.push({ ...operation, name, inputs: inputs.map((input) => input.name) });
    for (const [part, [shape, bound]] of Object.entries(plans)) {
      const length = shape.reduce((product, size) => product * size);
      const data = Float32Array.from({ length }, () => (2 * this.random.next() - 1) * bound);
      this.weights[`${name}.${part}`] = { shape, data };
    }
    return { name, width };
  }
}

/** A weight's shape, and the bound of its uniform first values. */
type WeightPlan = [shape: number[], bound: number];

function glorot(shape: number[]): WeightPlan {
  const window = shape.slice(0, -2).reduce((product, size) => product * size, 1);
  const [inputs, outputs] = shape.slice(-2);
  return [shape, Math.sqrt(6 / (window * (inputs + outputs)))];
}
