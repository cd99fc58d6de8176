import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import type { StartedTestContainer } from 'testcontainers';
import { BROKER_DEFAULTS, KAFKA_VERSION } from './kafka-cluster.js';

/** The name under which a container reaches the ports that `startPrometheusContainer` forwards. */
export const CONTAINER_HOST = 'host.testcontainers.internal';

/** `LOCAL_SERVICES=1` keeps to local processes. Testcontainers is slow to load, so it needs a sign of an engine. */
export async function containerEngineAnswers(): Promise<boolean> {
  const sockets = ['/var/run/docker.sock', join(homedir(), '.docker/run/docker.sock')];
  if (process.env.LOCAL_SERVICES || !(process.env.DOCKER_HOST || sockets.some(existsSync))) return false;
  const { getContainerRuntimeClient } = await import('testcontainers');
  return getContainerRuntimeClient().then(
    () => true,
    () => false,
  );
}

export async function startKafkaContainer(port: number): Promise<StartedTestContainer> {
  const { GenericContainer, Wait } = await import('testcontainers');
  const properties = {
    ...BROKER_DEFAULTS,
    'process.roles': 'broker,controller',
    'node.id': 1,
    // The same port inside and out, so that the advertised address also serves the broker itself.
    listeners: `PLAINTEXT://:${port},CONTROLLER://:9093`,
    'advertised.listeners': `PLAINTEXT://127.0.0.1:${port}`,
    'listener.security.protocol.map': 'PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT',
    'controller.listener.names': 'CONTROLLER',
    'controller.quorum.voters': '1@127.0.0.1:9093',
    'offsets.topic.replication.factor': 1,
    'transaction.state.log.replication.factor': 1,
    'transaction.state.log.min.isr': 1,
  };
  const variables = Object.entries(properties).map(([key, value]) => [
    `KAFKA_${key.toUpperCase().replaceAll('.', '_')}`,
    `${value}`,
  ]);
  return new GenericContainer(`apache/kafka:${KAFKA_VERSION}`)
    .withEnvironment(Object.fromEntries(variables))
    .withExposedPorts({ container: port, host: port })
    .withWaitStrategy(Wait.forLogMessage('Kafka Server started'))
    .start();
}

export async function startRedisContainer(port: number, args: string[]): Promise<StartedTestContainer> {
  const { GenericContainer } = await import('testcontainers');
  return new GenericContainer('redis:7')
    .withCommand(args)
    .withExposedPorts({ container: 6379, host: port })
    .start();
}

export async function startPrometheusContainer(
  port: number,
  files: readonly string[],
  scrapedPorts: readonly number[],
): Promise<StartedTestContainer> {
  const { GenericContainer, TestContainers } = await import('testcontainers');
  await TestContainers.exposeHostPorts(...scrapedPorts);
  return new GenericContainer('prom/prometheus:v3.5.0')
    .withCopyFilesToContainer(
      files.map((source) => ({ source, target: `/etc/prometheus/${basename(source)}` })),
    )
    .withExposedPorts({ container: 9090, host: port })
    .start();
}
