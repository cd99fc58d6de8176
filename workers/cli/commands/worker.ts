import { defineCommand } from '../command.js';
import { formatSettings } from '../format-settings.js';
import { checkExposure, httpSettings } from '../http-settings.js';
import { inputTopics, relaySettings } from '../kafka-settings.js';
import { servicePipelineSettings } from '../pipeline-settings.js';
import { integer, text } from '../settings.js';

export const workerSettings = {
  topics: inputTopics.required(),
  ...relaySettings,
  metricsPort: integer('Port of /metrics, /healthz and /readyz; 0 takes any free one', { max: 65_535 }),
  metricsHost: text('address', 'Address of those three').default('127.0.0.1'),
  ...httpSettings,
  ...formatSettings,
  ...servicePipelineSettings,
};

export const command = defineCommand({
  settings: workerSettings,
  isService: true,
  async run(settings, { log }) {
    checkExposure(settings);
    await (await import('../run-worker.js')).runWorker(settings, log);
  },
});
