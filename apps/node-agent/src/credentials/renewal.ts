import { messageOf, Refusal } from '@slipway/contracts';
import { Listeners } from '../loop/listeners';
import { Loop } from '../loop/loop';
import type { Status } from '../report/status';
import type { Orders } from '../state/orders';
import type { Credentials } from './credentials';

const CHECK_EVERY_MS = 600_000;

/** Renews apart from applying, so that neither can hold up the other. It also picks up a new lifetime or registry login. */
export class Renewal {
  readonly renewed = new Listeners();
  readonly loop = new Loop({
    turn: () => this.renew(),
    failed: (error, failures) => {
      if (this.credentials.untilRenewalMs <= 0) this.status.failed('credentials', this.explain(error), failures);
    },
    maxBackoffMs: 30_000,
  });
  private refreshedAtMs = performance.now();

  constructor(
    private readonly orders: Orders,
    private readonly credentials: Credentials,
    private readonly status: Status,
  ) {}

  private async renew(): Promise<number> {
    const { bundle } = this.orders;
    if (bundle === undefined || !this.credentials.covers(bundle)) return 5_000;
    if (this.untilDueMs <= 0) {
      await this.credentials.refresh(bundle);
      this.refreshedAtMs = performance.now();
      this.renewed.notify();
    }
    await this.credentials.writeCertificates(bundle);
    this.status.recovered('credentials');
    return Math.max(this.untilDueMs, 5_000);
  }

  private get untilDueMs(): number {
    return Math.min(this.credentials.untilRenewalMs, this.refreshedAtMs + CHECK_EVERY_MS - performance.now());
  }

  private explain(error: unknown): unknown {
    const { expiresAt } = this.credentials;
    if (error instanceof Refusal || expiresAt === undefined || Date.parse(expiresAt) > Date.now()) return error;
    return new Refusal({
      code: 'CertificateExpired',
      message: `A certificate expired at ${expiresAt} and cannot be renewed: ${messageOf(error)}.`,
      fix: "Check that spec-store is running, and that the machine's clock is right.",
    });
  }
}
