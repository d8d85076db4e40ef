import { clusterOfKey } from '@slipway/contracts';
import { type KV, KvWatchInclude } from 'nats';

/** Without a key, writes may have been missed. */
export type OnWrite = (key?: string) => void;

/** One consumer for all who watch keys of a bucket, since making one is a write to all of NATS's members. */
export class BucketWatch {
  private readonly watchers = new Map<string, Set<OnWrite>>();
  private following: Promise<void> | undefined;

  constructor(private readonly kv: KV) {}

  async add(key: string, onWrite: OnWrite, signal: AbortSignal): Promise<void> {
    if (signal.aborted) return;
    const watchers = this.watchers.get(key) ?? new Set();
    const watcher: OnWrite = (written) => onWrite(written);
    this.watchers.set(key, watchers.add(watcher));
    const remove = () => {
      watchers.delete(watcher);
      if (watchers.size === 0) this.watchers.delete(key);
    };
    signal.addEventListener('abort', remove, { once: true });
    await (this.following ??= this.follow());
  }

  private async follow(): Promise<void> {
    const writes = await this.kv
      .watch({ headers_only: true, include: KvWatchInclude.UpdatesOnly })
      .catch((error: unknown) => {
        this.following = undefined;
        throw error;
      });
    const pass = async () => {
      for await (const { key } of writes) {
        for (const pattern of [key, `${clusterOfKey(key)}.>`, '>']) {
          for (const watcher of this.watchers.get(pattern) ?? []) watcher(key);
        }
      }
    };
    const ended = () => {
      this.following = undefined;
      for (const watchers of this.watchers.values()) for (const watcher of watchers) watcher();
    };
    pass().then(ended, ended);
  }
}
