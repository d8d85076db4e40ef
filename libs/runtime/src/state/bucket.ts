import { type BucketDefinition, buckets, type Head } from '@slipway/contracts';
import { LRUCache } from 'lru-cache';
import type { JetStreamManager, KV } from 'nats';
import { noteHead } from '../observability/log-context';
import { BucketWatch, type OnWrite } from './bucket-watch';
import { Conflict, isWrongSequence } from './conflict';
import { readLast, readNext, readSubjects } from './reading';
import { decodeRecord, encodeRecord, isSameRecord } from './record-format';

/** As NATS allows them. A wildcard would read another key's record. */
const KEY = /^[-/=\w]+(\.[-/=\w]+)*$/;

const PARSED_BYTES = 4 * 1024 * 1024;

export interface Entry<T> {
  readonly key: string;
  readonly value: T;
  /** What a compare-and-set must name. */
  readonly version: number;
}

/** A typed key-value bucket. Every write is a compare-and-set, and throws `Conflict` when it loses. */
export class Bucket<T> {
  private readonly stream: string;
  private readonly subjectPrefix: string;
  private readonly writes: BucketWatch;
  /** It saves the parsing and never the read, so it cannot be stale. */
  private readonly parsed = new LRUCache<string, { stamp: string; value: T }>({ maxSize: PARSED_BYTES });

  constructor(
    private readonly definition: BucketDefinition<T>,
    private readonly kv: KV,
    private readonly manager: JetStreamManager,
  ) {
    this.stream = `KV_${definition.name}`;
    this.subjectPrefix = `$KV.${definition.name}.`;
    this.writes = new BucketWatch(kv);
  }

  /** The value may be shared with other readers: do not change it. */
  async get(key: string): Promise<Entry<T> | undefined> {
    if (!KEY.test(key)) throw new Error(`${this.nameOf(key)} has an invalid key`);
    const entry = await readLast(this.manager, this.stream, this.subjectPrefix + key);
    if (!entry || entry.header.get('KV-Operation')) return undefined;
    // A store in memory numbers its writes afresh after a restart.
    const stamp = `${entry.seq} ${entry.timestamp}`;
    let known = this.parsed.get(key);
    if (known?.stamp !== stamp) {
      const { data } = entry;
      known = { stamp, value: decodeRecord(this.definition, data, this.nameOf(key)) };
      this.parsed.set(key, known, { size: data.length });
    }
    return this.entryOf(key, known.value, entry.seq);
  }

  async read(key: string): Promise<T | undefined> {
    return (await this.get(key))?.value;
  }

  /** Replaces the entry that was read, or creates one when `previous` is undefined. */
  async write(key: string, value: T, previous: { readonly version: number } | undefined): Promise<Entry<T>> {
    const bytes = encodeRecord(this.definition, value);
    try {
      const version = await (previous ? this.kv.update(key, bytes, previous.version) : this.kv.create(key, bytes));
      return this.entryOf(key, value, version);
    } catch (cause) {
      throw isWrongSequence(cause) ? new Conflict(this.nameOf(key), { cause }) : cause;
    }
  }

  /** Like `write`, but an equal value is not written again, and so wakes nobody. */
  async save(key: string, value: T, previous: Entry<T> | undefined): Promise<Entry<T>> {
    if (previous && (previous.value === value || isSameRecord(this.definition, previous.value, value))) return previous;
    return this.write(key, value, previous);
  }

  /** Reads, changes and saves until no other writer comes between. `change` may run more than once. */
  async modify(key: string, change: (current: T | undefined) => T): Promise<Entry<T>> {
    for (;;) {
      const current = await this.get(key);
      try {
        return await this.save(key, change(current?.value), current);
      } catch (error) {
        if (!(error instanceof Conflict)) throw error;
      }
    }
  }

  /** Removes that entry and leaves no trace. A later write to its key stays. It is not an event. */
  async remove({ key, version }: Pick<Entry<T>, 'key' | 'version'>): Promise<void> {
    await this.manager.streams.purge(this.stream, { filter: this.subjectPrefix + key, seq: version + 1 });
  }

  /** Every key, or those below `<parent>.`. */
  async keys(parent?: string): Promise<string[]> {
    const filter = `${this.subjectPrefix}${parent === undefined ? '' : `${parent}.`}>`;
    const state = await readSubjects(this.manager, this.stream, filter);
    return Object.keys(state.subjects ?? {}).map((subject) => subject.slice(this.subjectPrefix.length));
  }

  /** Every key, the bucket's own version, and the keys written after `version`: all of them, if that is not known. */
  async changesSince(version: number | undefined): Promise<{ keys: string[]; version: number; written: string[] }> {
    const all = `${this.subjectPrefix}>`;
    const state = await readSubjects(this.manager, this.stream, all);
    const keys = Object.keys(state.subjects ?? {}).map((subject) => subject.slice(this.subjectPrefix.length));
    if (version === undefined || version > state.last_seq) return { keys, version: state.last_seq, written: keys };
    const written = [];
    // On past `last_seq`, since a key that is written again meanwhile loses its earlier place.
    for (let seq = version + 1; version < state.last_seq && written.length < keys.length;) {
      const next = await readNext(this.manager, this.stream, seq, all);
      if (!next) break;
      written.push(next.subject.slice(this.subjectPrefix.length));
      seq = next.seq + 1;
    }
    return { keys, version: state.last_seq, written: written.length < keys.length ? written : keys };
  }

  async list(parent?: string): Promise<Entry<T>[]> {
    const entries = await Promise.all((await this.keys(parent)).map((key) => this.get(key)));
    return entries.filter((entry) => entry !== undefined);
  }

  async holdsAnyOf(cluster: string): Promise<boolean> {
    return (await this.get(cluster)) !== undefined || (await this.keys(cluster)).length > 0;
  }

  async purge(cluster: string): Promise<void> {
    for (const key of [cluster, `${cluster}.>`]) {
      await this.manager.streams.purge(this.stream, { filter: this.subjectPrefix + key });
    }
  }

  /** Calls back after each later write to the key, to `<cluster>.>` or to `>`, until the signal aborts. */
  watch(key: string, onWrite: OnWrite, signal: AbortSignal): Promise<void> {
    return this.writes.add(key, onWrite, signal);
  }

  private entryOf(key: string, value: T, version: number): Entry<T> {
    if (this.definition.name === buckets.specs.name) noteHead(key, value as Head);
    return { key, value, version };
  }

  private nameOf(key: string): string {
    return `record ${this.definition.name}/${key}`;
  }
}
