import type { LabelledEvent } from '../../../schemas/events.js';
import { redactQueries } from './redact.js';
import { toEcs, toOcsf } from './siem-shapes.js';

export const SHAPES = ['urlsieve', 'ecs', 'ocsf'] as const;

export interface ShapeOptions {
  shape?: (typeof SHAPES)[number];
  redactQueries?: boolean;
}

/** The event with what the options hide taken out. */
export function shown(event: LabelledEvent, options: ShapeOptions): LabelledEvent {
  return options.redactQueries ? redactQueries(event) : event;
}

/** What turns an event into a SIEM's shape; nothing for urlsieve's own. */
export function reshaper({ shape }: ShapeOptions): ((event: LabelledEvent) => object) | undefined {
  return shape === 'ecs' ? toEcs : shape === 'ocsf' ? toOcsf : undefined;
}
