import { isReady } from '../conditions/findings';
import type { Records } from '../facts';
import { SILENT_AFTER_MS } from './reports';

/**
 * Reports are lost when NATS restarts. A Ready cluster is then left alone until its agents have called again, or for as
 * long as they may be silent. Otherwise a whole fleet would go not Ready, and check all its add-ons on the way back.
 */
export class LostReports {
  private readonly missedAtMs = new Map<string, number>();

  /** How much longer no decision is to be made, which is 0 unless reports are awaited. */
  patienceMs(
    cluster: string,
    { head, plan, reports }: Pick<Records, 'head' | 'plan' | 'reports'>,
    nowMs: number,
  ): number {
    const wasSettled = head.state === 'active' && plan?.generation === head.generation && isReady(plan);
    if (!wasSettled || plan.machines.every(({ name }) => reports.has(name))) {
      this.forget(cluster);
      return 0;
    }
    const since = this.missedAtMs.get(cluster) ?? nowMs;
    this.missedAtMs.set(cluster, since);
    return Math.max(0, since + SILENT_AFTER_MS - nowMs);
  }

  forget(cluster: string): void {
    this.missedAtMs.delete(cluster);
  }
}
