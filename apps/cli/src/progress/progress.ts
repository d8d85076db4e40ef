import type { ClusterStatus } from '@slipway/contracts';
import { hintsOf } from './hints';
import { summarise } from './summary';
import { describeTrouble, keyOf, trackTroubles, troublesOf } from './troubles';
import { checkStuck, type Goal } from './verdict';
import type { View } from './views';

/** What one wait has seen so far, and the telling of it. */
export class Progress {
  private status: ClusterStatus | undefined;
  private troubleSince = new Map<string, number>();
  private readonly hinted = new Set<string>();
  private lostBecause: string | undefined;

  constructor(
    private readonly goal: Goal,
    private readonly view: View,
    private readonly clockMs = () => performance.now(),
  ) {}

  /** Without a status, the cluster has gone. */
  see(status: ClusterStatus | undefined): void {
    if (this.lostBecause !== undefined) this.view.note('Connected again.');
    this.lostBecause = undefined;
    if (status === undefined) {
      if (this.status !== undefined) this.view.show({ ...this.status, deleting: true, machines: [], addons: [] });
      this.status = undefined;
      return;
    }
    this.view.show(status);
    const fresh = troublesOf(status).filter((trouble) => !this.troubleSince.has(keyOf(trouble)));
    for (const trouble of fresh) this.view.note(describeTrouble(trouble));
    this.troubleSince = trackTroubles(this.troubleSince, status, this.clockMs());
    this.status = status;
    this.hint(status);
  }

  lose(reason: string): void {
    if (this.lostBecause === undefined) this.view.note(`${reason} Trying again.`);
    this.lostBecause = reason;
  }

  redraw(): void {
    if (this.status === undefined) return;
    this.view.show(this.status);
    if (this.lostBecause === undefined) this.hint(this.status);
  }

  /** A trouble is never judged from a status that may be out of date. */
  stuck(): string | undefined {
    if (this.status === undefined || this.lostBecause !== undefined) return undefined;
    return checkStuck(this.goal, this.status, this.troubleSince, this.clockMs());
  }

  summary(): string[] {
    const lost = this.lostBecause === undefined ? [] : [`Out of touch with the server: ${this.lostBecause}`];
    const known = this.status === undefined ? [] : summarise(this.status, Date.now());
    return [...lost, ...known].map((line) => `  ${line}`);
  }

  private hint(status: ClusterStatus): void {
    for (const { key, text } of hintsOf(status, Date.now())) {
      if (!this.hinted.has(key)) this.view.note(text);
      this.hinted.add(key);
    }
  }
}
