import { Injectable } from '@nestjs/common';
import type { Plan } from '@slipway/contracts';
import { LRUCache } from 'lru-cache';
import type { StoredCluster } from '../clusters/cluster-records';
import { buildRedaction, type Redact } from './redaction';
import { Redactions, revisionsIn } from './redactions';

/** A quoted log begins on a message's second line, and is for those who may read logs. */
export type Quoting = 'whole' | 'first-line';

/** The fields that may hold the words of a machine, a pod or another server. */
const QUOTING_FIELDS = new Set(['message', 'detail', 'waitingFor']);

const firstLine = (text: string) => text.replace(/\n\s*\S[^]*/, ' (An operator sees more with `slipway describe`.)');

const byShape = buildRedaction([]);

/** Keeps secrets out of statuses and events, which quote failures. */
@Injectable()
export class Quotations {
  /** Setting a secret changes the key, by way of `recheck`. The age limit covers a crash between the two. */
  private readonly known = new LRUCache<string, Redact>({ max: 1_000, ttl: 300_000 });

  constructor(private readonly redactions: Redactions) {}

  async clean<Value>(value: Value, cluster: StoredCluster, plan: Plan | undefined, quoting: Quoting): Promise<Value> {
    // A damaged secret must not hide the status that tells of it.
    const redact = await this.redactionOf(cluster, plan).catch(() => undefined);
    const clean = (text: string) =>
      redact && quoting === 'whole' ? redact(text) : firstLine((redact ?? byShape)(text));
    const replacer = (key: string, field: unknown) =>
      QUOTING_FIELDS.has(key) && typeof field === 'string' ? clean(field) : field;
    return JSON.parse(JSON.stringify(value, replacer)) as Value;
  }

  private async redactionOf(cluster: StoredCluster, plan: Plan | undefined): Promise<Redact> {
    const key = [cluster.uid, cluster.head.value.recheck, plan?.era, ...revisionsIn(cluster, plan)].join();
    const known = this.known.get(key);
    if (known) return known;
    const redact = await this.redactions.under(cluster, plan);
    this.known.set(key, redact);
    return redact;
  }
}
