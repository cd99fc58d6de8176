import type { LabelledEvent } from '../../../schemas/events.js';
import { redactQueries } from './redact.js';
import { toEcs, toOcsf } from './siem-shapes.js';

export const SHAPES = ['urlsieve', 'ecs', 'ocsf'] as const;

export interface ShapeOptions {
  shape?: (typeof SHAPES)[number];
  redactQueries?: boolean;
}

/** The event as it is to be written. */
export function shaped(event: LabelledEvent, options: ShapeOptions): object {
  const shown = options.redactQueries ? redactQueries(event) : event;
  return options.shape === 'ecs' ? toEcs(shown) : options.shape === 'ocsf' ? toOcsf(shown) : shown;
}
