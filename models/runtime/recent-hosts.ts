import { type Anatomy, anatomyOf, HOST_KINDS, indexOrEnd } from '../url/anatomy.js';
import { type Features, HOST_BAGS } from '../url/features.js';
import type { Reputation, Standings } from '../url/reputation.js';
import { copy } from './copy.js';
import { type HashedBranch, POOLED_WIDTH, ROW_WIDTH } from './hashed-branch.js';
import { TextKey, TextTable } from './text-table.js';

/** Where each thing that is known of a host lies among its numbers. */
const AT = { kind: 0, siteStart: 1, suffixStart: 2, hostEnd: 3, site: 4, host: 5, bags: 6 } as const;
/** About 6 MB. When it is full it starts again, and the busy hosts are soon back. */
const SIZE = { capacity: 32_767, width: AT.bags + HOST_BAGS.length * ROW_WIDTH, textBytes: 32 };

export interface PooledView extends Anatomy {
  standings: Standings;
}

/** Pools URLs' features. Half of that work depends on the host alone, and hosts recur far more than URLs. */
export class RecentHosts {
  readonly #hosts = new TextTable(SIZE);
  readonly #origin = new TextKey();
  readonly #pooled = new Float32Array(POOLED_WIDTH);

  constructor(
    private readonly branch: HashedBranch,
    private readonly reputation: Reputation,
  ) {}

  /** Writes a view's pooled vector, and leaves in `features` the bags that are not the host's. */
  pool(view: string, features: Features, pooled: Float32Array, at: number): PooledView {
    const pathStart = indexOrEnd(view, '/', 0);
    this.#origin.set(view, pathStart);
    const found = this.#hosts.find(this.#origin);
    const host = found >= 0 ? found : this.#learn(view.slice(0, pathStart), features);
    const known = this.#hosts.values;
    const anatomy = {
      view,
      kind: HOST_KINDS[known[host + AT.kind] | 0],
      siteStart: known[host + AT.siteStart] | 0,
      suffixStart: known[host + AT.suffixStart] | 0,
      hostEnd: known[host + AT.hostEnd] | 0,
      pathStart,
      pathEnd: indexOrEnd(view, '?', pathStart),
      standings: { site: known[host + AT.site] | 0, host: known[host + AT.host] | 0 },
    };
    features.read(anatomy, anatomy.standings, 'rest');
    this.branch.pool(features, pooled, at);
    for (let index = 0; index < HOST_BAGS.length; index++) {
      copy(known, host + AT.bags + index * ROW_WIDTH, pooled, at + HOST_BAGS[index] * ROW_WIDTH, ROW_WIDTH);
    }
    return anatomy;
  }

  #learn(origin: string, features: Features): number {
    let host = this.#hosts.add(this.#origin);
    if (host < 0) {
      this.#hosts.clear();
      host = this.#hosts.add(this.#origin);
    }
    const anatomy = anatomyOf(origin);
    const standings = this.reputation.standings(anatomy);
    const known = this.#hosts.values;
    known[host + AT.kind] = HOST_KINDS.indexOf(anatomy.kind);
    known[host + AT.siteStart] = anatomy.siteStart;
    known[host + AT.suffixStart] = anatomy.suffixStart;
    known[host + AT.hostEnd] = anatomy.hostEnd;
    known[host + AT.site] = standings.site;
    known[host + AT.host] = standings.host;
    features.read(anatomy, standings, 'host');
    this.branch.pool(features, this.#pooled, 0);
    for (const [index, bag] of HOST_BAGS.entries()) {
      copy(this.#pooled, bag * ROW_WIDTH, known, host + AT.bags + index * ROW_WIDTH, ROW_WIDTH);
    }
    return host;
  }
}
