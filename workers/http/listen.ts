import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';

export interface Address {
  host: string;
  /** 0 takes any free port. */
  port: number;
}

export interface RunningServer {
  readonly url: string;
  /** Stops accepting, lets requests in flight finish, then resolves. */
  close(): Promise<void>;
}

const REQUEST_TIMEOUT_MS = 30_000;
// Longer than the 60 s for which load balancers keep a connection, so that they close it first.
const KEEP_ALIVE_MS = 75_000;
const DRAIN_MS = 5_000;

export async function listen({ host, port }: Address, listener: RequestListener): Promise<RunningServer> {
  const server = createServer(
    { requestTimeout: REQUEST_TIMEOUT_MS, keepAliveTimeout: KEEP_ALIVE_MS },
    listener,
  );
  try {
    await once(server.listen(port, host), 'listening');
  } catch (cause) {
    throw new Error(`cannot listen on ${host} port ${port}: ${(cause as Error).message}`, { cause });
  }
  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close(): Promise<void> {
      // close() alone leaves open the connections that fall idle after it.
      const sweep = setInterval(() => server.closeIdleConnections(), 50);
      const deadline = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
      await once(server.close(), 'close');
      clearInterval(sweep);
      clearTimeout(deadline);
    },
  };
}
