import { defineCommand } from '../command.js';
import { checkKafka, checkModel, checkRedis, type Finding } from '../diagnosis.js';
import { httpSettings } from '../http-settings.js';
import { inputTopics, kafkaSettings, relaySettings, topicName } from '../kafka-settings.js';
import { pipelineSettings } from '../pipeline-settings.js';
import { printable } from '../terminal.js';

export const doctorSettings = {
  topics: inputTopics,
  outputTopic: topicName('Topic for labelled events'),
  deadLetterTopic: topicName('Topic for records that cannot be labelled'),
  alertsTopic: relaySettings.alertsTopic,
  decisionsTopic: httpSettings.decisionsTopic,
  ...kafkaSettings,
  ...pipelineSettings,
};

function print({ status, subject, detail, fix }: Finding): void {
  console.log(printable(`${status.padEnd(5)} ${subject.padEnd(7)} ${detail}`));
  if (fix !== undefined) console.log(printable(`      fix:    ${fix}`));
}

export const command = defineCommand({
  settings: doctorSettings,

  async run(settings, { log }) {
    for (const check of [checkKafka, checkRedis, checkModel]) {
      const findings = await check(settings, log);
      findings.forEach(print);
      if (findings.some(({ status }) => status === 'fail')) process.exitCode = 1;
    }
  },
});
