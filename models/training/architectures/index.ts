import type { Architecture } from './architecture.js';
import { CHARACTER_MODELS } from './character-models.js';
import { FEATURE_MODELS } from './feature-models.js';
import { hybrid } from './hybrid.js';
import { IMAGE_MODELS } from './image-models.js';
import type { ArchitectureName } from './names.js';

export const ARCHITECTURES: Record<ArchitectureName, Architecture> = {
  hybrid: hybrid(),
  ...CHARACTER_MODELS,
  ...FEATURE_MODELS,
  ...IMAGE_MODELS,
};
