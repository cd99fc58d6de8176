import { type Address, listen, type RunningServer } from './listen.js';
import { type Reply, type Routes, respondWith, route } from './reply.js';

/** What Prometheus and an orchestrator ask of a process. A probe returns its problem, or null. */
export interface Probes {
  /** Prometheus's text format. */
  metrics(): Promise<string>;
  readiness(): string | null;
}

export function healthRoutes(probes: Probes): Routes {
  return {
    // What only a restart can cure ends the process, so one that answers is alive.
    'GET /healthz': () => probeReply(null),
    'GET /readyz': () => probeReply(probes.readiness()),
  };
}

export function metricsRoutes(probes: Probes): Routes {
  return {
    'GET /metrics': async () => ({
      status: 200,
      type: 'text/plain; version=0.0.4; charset=utf-8',
      body: await probes.metrics(),
    }),
  };
}

/** Serves `/metrics`, `/healthz` and `/readyz`. They hold no URLs, so they need no token. */
export function startMonitoringServer(
  address: Address,
  probes: Probes,
  onFault: (error: Error) => void,
): Promise<RunningServer> {
  return listen(address, respondWith(route({ ...healthRoutes(probes), ...metricsRoutes(probes) }), onFault));
}

function probeReply(problem: string | null): Reply {
  return {
    status: problem === null ? 200 : 503,
    type: 'text/plain; charset=utf-8',
    body: `${problem ?? 'ok'}\n`,
  };
}
