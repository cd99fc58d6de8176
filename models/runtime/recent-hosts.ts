import { type Anatomy, anatomyOf, indexOrEnd } from '../url/anatomy.js';
import type { Features } from '../url/features.js';
import type { Reputation, Standings } from '../url/reputation.js';
import { type HashedBranch, POOLED_WIDTH } from './hashed-branch.js';

/** About 12 MB. When it is full it starts again, and the busy hosts are soon back. */
const CAPACITY = 32_768;

interface Host {
  anatomy: Anatomy;
  standings: Standings;
  /** Where its pooled bags lie. */
  offset: number;
}

/** Pools URLs' features. Half of that work depends on the host alone, and hosts recur far more than URLs. */
export class RecentHosts {
  readonly #hosts = new Map<string, Host>();
  readonly #pooled = new Float32Array(CAPACITY * POOLED_WIDTH);

  constructor(
    private readonly branch: HashedBranch,
    private readonly reputation: Reputation,
  ) {}

  /** Writes a view's pooled vector, and leaves in `features` the bags that are not the host's. */
  pool(view: string, features: Features, pooled: Float32Array, at: number): Anatomy {
    const pathStart = indexOrEnd(view, '/', 0);
    const origin = view.slice(0, pathStart);
    const host = this.#hosts.get(origin) ?? this.#learn(origin, features);
    const { kind, siteStart, suffixStart, hostEnd } = host.anatomy;
    const pathEnd = indexOrEnd(view, '?', pathStart);
    const anatomy = { view, kind, siteStart, suffixStart, hostEnd, pathStart, pathEnd };
    features.read(anatomy, host.standings, 'rest');
    this.branch.pool(features, pooled, at);
    for (let index = 0; index < POOLED_WIDTH; index++)
      pooled[at + index] += this.#pooled[host.offset + index];
    return anatomy;
  }

  #learn(origin: string, features: Features): Host {
    if (this.#hosts.size === CAPACITY) this.#hosts.clear();
    // A copy, since a substring would keep its whole job's text alive.
    const anatomy = anatomyOf(Buffer.from(origin).toString());
    const host = {
      anatomy,
      standings: this.reputation.standings(anatomy),
      offset: this.#hosts.size * POOLED_WIDTH,
    };
    features.read(anatomy, host.standings, 'host');
    this.branch.pool(features, this.#pooled, host.offset);
    this.#hosts.set(anatomy.view, host);
    return host;
  }
}
