import { test } from 'node:test';
import { ARCHITECTURES } from '../../../../models/training/architectures/index.js';
import { ARCHITECTURE_NAMES } from '../../../../models/training/architectures/names.js';
import { assertLearnsAndServes } from '../../../support/architectures.js';

for (const name of ARCHITECTURE_NAMES.filter((name) => ARCHITECTURES[name].encoder !== 'image')) {
  test(`${name} trains, learns and serves`, () => assertLearnsAndServes(name));
}
