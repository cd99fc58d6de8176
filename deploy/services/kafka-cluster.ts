import { existsSync } from 'node:fs';
import { readdir, rename, writeFile } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { freePort, LocalProcess, scratchFolder } from './local-process.js';
import { cachedFolder, findProgram, run } from './programs.js';

export const KAFKA_VERSION = '4.1.2';

const CLUSTER_ID = 'dXJsc2lldmUtbG9jYWwtMQ';

/** Small and quick to start, at the cost of peak speed. */
const FRUGAL_JVM = ['-Xmx400m', '-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1', '-XX:-UsePerfData'];
const FAST_JVM = ['-Xmx1g', '-XX:+UseSerialGC'];

export const BROKER_DEFAULTS = {
  'num.partitions': 4,
  'group.initial.rebalance.delay.ms': 0,
  'group.min.session.timeout.ms': 1000,
  'offsets.topic.num.partitions': 3,
  'transaction.state.log.num.partitions': 1,
  'log.cleaner.dedupe.buffer.size': 8 << 20,
  'log.index.size.max.bytes': 1 << 20,
  'num.network.threads': 1,
  'num.io.threads': 2,
  'background.threads': 2,
};

export interface ClusterOptions {
  /** Default 1. */
  size?: number;
  /** The first broker's port. Default: a free one. */
  port?: number;
  /** For benchmarks: the optimising compiler and a larger heap. */
  fast?: boolean;
  /** Broker properties over the defaults. */
  properties?: Record<string, string | number | boolean>;
  /** More listeners for a cluster of one, by name. */
  listeners?: Record<string, { port: number; protocol: string }>;
  /** More arguments for `kafka-storage format`, such as `--add-scram`. */
  formatArguments?: string[];
}

export interface Broker {
  readonly id: number;
  readonly address: string;
  /** Starts it again, with its data. */
  start(): Promise<void>;
  /** SIGTERM hands over its partitions first; SIGKILL, the default, does not. */
  stop(signal?: NodeJS.Signals): Promise<void>;
  /** SIGSTOP freezes it, and SIGCONT thaws it. */
  signal(signal: NodeJS.Signals): void;
}

export interface KafkaCluster {
  readonly brokers: string[];
  readonly nodes: Broker[];
  stop(): Promise<void>;
}

async function kafkaJars(): Promise<string> {
  return cachedFolder(`kafka-${KAFKA_VERSION}`, async (dir) => {
    console.error(`Fetching Apache Kafka ${KAFKA_VERSION} from Maven Central`);
    // Maven looks for Java on PATH, where one from conda-forge is not.
    const PATH = dirname(await findProgram('java', 'openjdk')) + delimiter + process.env.PATH;
    const args = [
      '--batch-mode',
      '--quiet',
      `--file=${fileURLToPath(import.meta.resolve('#package/deploy/services/pom.xml'))}`,
      `-Dkafka.version=${KAFKA_VERSION}`,
      `-DoutputDirectory=${dir}`,
      'org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies',
    ];
    await run(await findProgram('mvn', 'maven'), args, { env: { ...process.env, PATH } });
  });
}

/** Java's class-data archive halves a broker's start-up. One that is missing or stale is ignored. */
const classArchive = (jars: string): string => join(jars, 'classes.jsa');

/** The command line that runs one of Kafka's Java classes. */
export async function kafkaCommand(
  args: readonly string[],
  jvm: readonly string[] = FRUGAL_JVM,
): Promise<[string, string[]]> {
  const jars = await kafkaJars();
  const classPath = (await readdir(jars)).filter((name) => name.endsWith('.jar')).sort();
  return [
    await findProgram('java', 'openjdk'),
    [
      ...jvm,
      ...(existsSync(classArchive(jars)) ? [`-XX:SharedArchiveFile=${classArchive(jars)}`] : []),
      '-Xlog:disable',
      '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn',
      '-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info',
      '-cp',
      classPath.map((name) => join(jars, name)).join(delimiter),
      ...args,
    ],
  ];
}

async function startNodes(options: ClusterOptions, jvm: readonly string[]): Promise<KafkaCluster> {
  const size = options.size ?? 1;
  const dir = scratchFolder('kafka');
  const places = await Promise.all(
    Array.from({ length: size }, async (_, index) => ({
      id: index + 1,
      port: (index === 0 && options.port) || (await freePort()),
      controllerPort: await freePort(),
    })),
  );

  const startNode = async ({ id, port, controllerPort }: (typeof places)[number]): Promise<Broker> => {
    const listeners = Object.entries({
      PLAINTEXT: { port, protocol: 'PLAINTEXT' },
      CONTROLLER: { port: controllerPort, protocol: 'PLAINTEXT' },
      ...options.listeners,
    });
    const addresses = listeners.map(([name, listener]) => `${name}://127.0.0.1:${listener.port}`).join();
    const properties = {
      ...BROKER_DEFAULTS,
      'process.roles': 'broker,controller',
      'node.id': id,
      'log.dirs': join(dir, `data-${id}`),
      listeners: addresses,
      'advertised.listeners': addresses,
      'listener.security.protocol.map': listeners.map(([name, { protocol }]) => `${name}:${protocol}`).join(),
      'controller.listener.names': 'CONTROLLER',
      'inter.broker.listener.name': 'PLAINTEXT',
      'controller.quorum.voters': places
        .map((place) => `${place.id}@127.0.0.1:${place.controllerPort}`)
        .join(),
      'default.replication.factor': size,
      'offsets.topic.replication.factor': size,
      'transaction.state.log.replication.factor': size,
      'min.insync.replicas': Math.min(size, 2),
      'transaction.state.log.min.isr': Math.min(size, 2),
      ...options.properties,
    };
    const file = join(dir, `broker-${id}.properties`);
    const lines = Object.entries(properties).map(([key, value]) => `${key}=${value}\n`);
    await writeFile(file, lines);
    const format = ['format', '-t', CLUSTER_ID, '-c', file, ...(options.formatArguments ?? [])];
    await run(...(await kafkaCommand(['kafka.tools.StorageTool', ...format])));

    let server: LocalProcess;
    const broker: Broker = {
      id,
      address: `127.0.0.1:${port}`,
      async start(): Promise<void> {
        server = new LocalProcess(...(await kafkaCommand(['kafka.Kafka', file], jvm)));
        await server.ready(() => server.output.includes('Kafka Server started'));
      },
      async stop(signal): Promise<void> {
        await server.stop(signal);
      },
      signal: (signal) => server.signal(signal),
    };
    await broker.start();
    return broker;
  };

  const nodes = await Promise.all(places.map(startNode));
  return {
    brokers: nodes.map((node) => node.address),
    nodes,
    async stop(): Promise<void> {
      await Promise.all(nodes.map((node) => node.stop()));
    },
  };
}

/** Starts KRaft brokers as local processes. Topics are created on first use, with 4 partitions. */
export async function startKafkaCluster(options: ClusterOptions = {}): Promise<KafkaCluster> {
  const archive = classArchive(await kafkaJars());
  if (!existsSync(archive)) {
    const partial = `${archive}.${process.pid}`;
    const rehearsal = await startNodes({}, [...FRUGAL_JVM, `-XX:ArchiveClassesAtExit=${partial}`]);
    await rehearsal.nodes[0].stop('SIGTERM');
    if (existsSync(partial)) await rename(partial, archive);
  }
  return startNodes(options, options.fast ? FAST_JVM : FRUGAL_JVM);
}
