import { POOLED_WIDTH, ROW_WIDTH } from '../../runtime/hashed-branch.js';
import { TEXT_BAGS } from '../../url/features.js';
import { VOCABULARY } from '../../url/tokens.js';
import { RECIPE } from '../recipe.js';
import type { NetworkBuilder, Value } from './builder.js';

export interface Heads {
  output: Value;
  /** Each is trained to be right on its own. */
  trained: Value[];
}

export function hybrid(net: NetworkBuilder, classCount: number): Heads {
  const tokens = { name: 'tokens', width: 0 };
  const pooled = { name: 'pooled', width: POOLED_WIDTH };
  const evidence = { name: 'evidence', width: classCount };
  const classify = (x: Value): Value => net.add(net.dense(net.relu(net.dense(x, 64)), classCount), evidence);

  const gate = net.add(net.dense(pooled, classCount, 'gate'), evidence);
  if (RECIPE.arch === 'hashed') {
    const output = classify(pooled);
    return { output, trained: [output, gate] };
  }
  const patterns = net.relu(net.maxPool(net.conv(net.embed(tokens, VOCABULARY, 16), RECIPE.filters, 5), 4));
  const sequence = net.concat(net.attention(net.biLstm(patterns, RECIPE.units)), net.globalMax(patterns));
  if (RECIPE.arch === 'joint') {
    const output = classify(net.concat(sequence, pooled));
    return { output, trained: [output, gate] };
  }
  const standing = net.slice(
    pooled,
    RECIPE.arch === 'poe' ? TEXT_BAGS * ROW_WIDTH : POOLED_WIDTH - ROW_WIDTH,
    POOLED_WIDTH,
  );
  const experts = [classify(net.concat(sequence, standing)), classify(pooled)];
  return { output: net.add(...experts), trained: [...experts, gate] };
}
