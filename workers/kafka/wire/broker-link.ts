import { connect as connectPlain, isIP, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import type { Mechanism } from 'kafkajs';
import type { KafkaConnection } from '../connection.js';
import { faultOfConnection, KafkaFault } from './faults.js';
import {
  type ApiVersions,
  type Connection,
  createConnection,
  Encoder,
  type Exchange,
  exchangeAt,
  exchangeFor,
  sendParts,
} from './kafkajs.js';

const CONNECT_TIMEOUT_MS = 5000;
export const CALL_TIMEOUT_MS = 15_000;
/** The share of a login's lifetime after which a new connection takes over. */
const RENEWAL_POINT = 0.8;

interface Session {
  connection: Connection;
  /** Resolves once connected and logged in. */
  versions: Promise<ApiVersions>;
  socket?: Socket;
  hasAnswered: boolean;
  openedAt: number;
  callsInFlight: number;
}

/** kafkajs's own OAUTHBEARER takes a refusal for success, since it does not read the reply (RFC 7628). */
function bearerLogin(token: () => Promise<string>): Mechanism {
  return {
    mechanism: 'oauthbearer',
    authenticationProvider: ({ host, port, saslAuthenticate }) => ({
      async authenticate(): Promise<void> {
        const greeting = Buffer.from(`n,,\x01auth=Bearer ${await token()}\x01\x01`);
        const isRefused = await saslAuthenticate({
          request: { encode: async () => new Encoder().writeBytes(greeting).buffer },
          response: { decode: async (reply) => reply, parse: (reply) => reply.readInt32BE() > 0 },
        });
        if (isRefused) throw new KafkaFault('LOGIN_REFUSED', `Kafka at ${host}:${port} refused the token`);
      },
    }),
  };
}

/**
 * One connection to one broker, opened on demand and again after a failure. It never retries a call.
 * Replies come back with their error codes unchecked, since one partition's error must not hide the rest.
 */
export class BrokerLink {
  readonly #settings: KafkaConnection;
  #session: Session | undefined;
  #isClosed = false;

  constructor(
    readonly address: string,
    settings: KafkaConnection,
  ) {
    this.#settings = settings;
  }

  /** Calls an API by kafkajs's name for it. Rejects with a `KafkaFault`. */
  call<Reply>(api: string, args: object, timeoutMs?: number): Promise<Reply> {
    return this.exchange((versions) => exchangeFor(api, versions, args), timeoutMs);
  }

  async exchange<Reply>(
    make: (versions: ApiVersions) => Exchange,
    timeoutMs = CALL_TIMEOUT_MS,
  ): Promise<Reply> {
    if (this.#isClosed) throw new KafkaFault('UNREACHABLE', 'the connection to Kafka was closed');
    if (this.#session && isDueForRenewal(this.#session)) this.interrupt();
    this.#session ??= this.#open();
    const session = this.#session;
    session.callsInFlight++;
    // A client that is over its quota is told to hold its next request back for a while.
    const heldBackMs = Math.max(0, session.connection.requestQueue.throttledUntil - Date.now());
    // The call fails on time by itself, whatever kafkajs makes of a socket that is destroyed under it.
    let timer: NodeJS.Timeout | undefined;
    const timeout = new Promise<never>((_, reject) => {
      timer = setTimeout(
        () => reject(new Error(`no answer in ${timeoutMs / 1000} s`)),
        heldBackMs + timeoutMs,
      );
    });
    try {
      const reply = await Promise.race([send(session, make), timeout]);
      session.hasAnswered = true;
      return reply as Reply;
    } catch (error) {
      this.#drop(session, 'an earlier call failed');
      const hint = session.hasAnswered ? '' : ' (do the TLS and SASL settings match its listener?)';
      throw faultOfConnection(error, this.address, hint);
    } finally {
      clearTimeout(timer);
      session.callsInFlight--;
    }
  }

  /** Fails the calls in flight. The next call connects anew. */
  interrupt(): void {
    if (this.#session) this.#drop(this.#session, 'the call was interrupted');
  }

  close(): void {
    this.#isClosed = true;
    this.interrupt();
  }

  #drop(session: Session, why: string): void {
    if (this.#session === session) this.#session = undefined;
    session.socket?.destroy(new Error(why));
  }

  #open(): Session {
    const { tls, sasl } = this.#settings;
    const colon = this.address.lastIndexOf(':');
    const host = this.address.slice(0, colon).replace(/^\[|\]$/g, '');
    const port = Number(this.address.slice(colon + 1));
    let socket: Socket | undefined;
    const connection = createConnection({
      host,
      port,
      sasl: sasl?.mechanism === 'oauthbearer' ? bearerLogin(sasl.token) : sasl && { ...sasl },
      connectionTimeout: CONNECT_TIMEOUT_MS,
      socketFactory: ({ onConnect }) => {
        socket = tls
          ? connectTls({ host, port, servername: isIP(host) ? undefined : host, ...tls }, onConnect)
          : connectPlain({ host, port }, onConnect);
        // Brokers close idle connections, and that should not cost the next call.
        socket.once('end', () => this.#drop(session, 'it closed the connection'));
        return socket.setNoDelay(true);
      },
    });
    const session: Session = {
      connection,
      versions: logIn(connection),
      socket,
      hasAnswered: false,
      openedAt: Date.now(),
      callsInFlight: 0,
    };
    return session;
  }
}

async function send(session: Session, make: (versions: ApiVersions) => Exchange): Promise<unknown> {
  const { request, response, parts } = make(await session.versions);
  if (parts) return sendParts(session.connection, { request, response }, parts);
  const unchecked = { decode: response.decode, parse: (reply: unknown) => reply };
  return session.connection.send({ request, response: unchecked });
}

function isDueForRenewal({ connection, openedAt, callsInFlight }: Session): boolean {
  const lifetimeMs = connection.sessionLifetime.toNumber();
  return lifetimeMs > 0 && callsInFlight === 0 && Date.now() - openedAt > lifetimeMs * RENEWAL_POINT;
}

async function logIn(connection: Connection): Promise<ApiVersions> {
  await connection.connect();
  const { apiVersions } = (await connection.send(exchangeAt('ApiVersions', 2, {}))) as {
    apiVersions: ({ apiKey: number } & ApiVersions[number])[];
  };
  const versions = Object.fromEntries(apiVersions.map((range) => [range.apiKey, range]));
  connection.setVersions(versions);
  connection.setSupportAuthenticationProtocol(true);
  await connection.authenticate();
  return versions;
}
