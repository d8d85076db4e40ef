import type { AddonsRecord, AddonState, TimelineEvent } from '@slipway/contracts';
import type { Bucket, Entry, EventLog, Log } from '@slipway/runtime';
import { addonEvents } from './addon-events';

/**
 * The `addons` record during one pass. Changes are stored in the background, in order, by compare-and-set. A write that
 * fails aborts the pass, since another replica may have taken over.
 */
export class Ledger {
  private record: AddonsRecord;
  private writing = Promise.resolve();
  private writeIsQueued = false;
  private readonly events: TimelineEvent[] = [];

  constructor(
    private readonly bucket: Bucket<AddonsRecord>,
    private stored: Entry<AddonsRecord>,
    private readonly timeline: EventLog,
    private readonly log: Log,
    private readonly pass: AbortController,
  ) {
    this.record = stored.value;
  }

  get version(): number {
    return this.stored.version;
  }

  get addons(): readonly AddonState[] {
    return this.record.addons;
  }

  stateOf(name: string): AddonState {
    const state = this.addons.find((addon) => addon.name === name);
    if (!state) throw new Error(`add-on ${name} is not in the record`);
    return state;
  }

  /** Whether that add-on was Ready, and only the Nodes or the API servers have changed since. */
  needsOnlyReadiness(name: string): boolean {
    const { rechecking } = this.record;
    return rechecking !== undefined && rechecking.readinessOnly && rechecking.addons.includes(name);
  }

  update(name: string, change: Partial<AddonState>): void {
    const before = this.stateOf(name);
    const [after, now] = [{ ...before, ...change }, new Date().toISOString()];
    if (after.state !== before.state) after.since = now;
    if (change.state === 'Ready' || change.trouble) after.suspicion = undefined;
    this.events.push(...addonEvents(before, after, now));
    if (after.state !== before.state || after.trouble?.message !== before.trouble?.message) {
      const fields = { cluster: this.stored.key, addon: name, state: after.state, trouble: after.trouble };
      this.log[after.trouble ? 'warn' : 'info'](fields, 'add-on changed state');
    }
    if (change.state) this.checked(name);
    this.store(this.addons.map((addon) => (addon === before ? after : addon)));
  }

  remove(name: string): void {
    this.log.info({ cluster: this.stored.key, addon: name }, 'add-on removed');
    this.events.push(...addonEvents(this.stateOf(name), undefined, new Date().toISOString()));
    this.store(this.addons.filter((addon) => addon.name !== name));
  }

  note(name: string, message: string): void {
    this.log.info({ cluster: this.stored.key, addon: name }, message);
  }

  /** Throws if the pass has been aborted. */
  async flushed(): Promise<void> {
    await this.writing;
    this.pass.signal.throwIfAborted();
  }

  /** The record answers its admission once no state in it is older than that. */
  private checked(name: string): void {
    const { rechecking, ...record } = this.record;
    if (!rechecking) return;
    const addons = rechecking.addons.filter((other) => other !== name);
    this.record =
      addons.length > 0
        ? { ...record, rechecking: { ...rechecking, addons } }
        : { ...record, admission: rechecking.admission };
  }

  private store(addons: AddonState[]): void {
    this.record = { ...this.record, addons };
    // A write takes the record as it is by then, and each one wakes rollout.
    if (this.writeIsQueued) return;
    this.writeIsQueued = true;
    this.writing = this.writing
      .then(async () => {
        this.writeIsQueued = false;
        if (this.pass.signal.aborted) return;
        const events = this.events.splice(0);
        this.stored = await this.bucket.save(this.stored.key, this.record, this.stored);
        await this.timeline.append(this.stored.key, events, this.pass.signal);
      })
      .catch((error: unknown) => this.pass.abort(error));
  }
}
