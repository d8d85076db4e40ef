import { messageOf } from '@slipway/contracts';
import { exists } from '../host/files';
import type { Host } from '../host/host';

/** The seed writes it. */
export const DISTRESS_SCRIPT = '/opt/slipway/distress.sh';

const FIRST_AFTER_MS = 8_000;
/** When NATS restarts, a whole fleet is cut off at once, and Slipway has enough to do. */
const AFTER_CONTACT_MS = 120_000;
const REPEAT_MS = 60_000;

/** Tells Slipway, over HTTPS, why this agent cannot report. */
export class Distress {
  private patienceMs = FIRST_AFTER_MS;
  private dueAtMs: number | undefined;

  constructor(private readonly host: Host) {}

  /** After each failure. Only one that lasts is told. */
  failed(code: 'CannotEnrol' | 'CannotConnect', what: string, error: unknown, nowMs = performance.now()): void {
    this.dueAtMs ??= nowMs + this.patienceMs;
    if (nowMs < this.dueAtMs || !exists(this.host, DISTRESS_SCRIPT)) return;
    this.dueAtMs = nowMs + REPEAT_MS;
    const argv = ['sh', this.host.path(DISTRESS_SCRIPT), code, `${what}: ${messageOf(error)}`];
    this.host.run(argv).catch(() => undefined);
  }

  readonly over = (): void => {
    this.dueAtMs = undefined;
    this.patienceMs = AFTER_CONTACT_MS;
  };
}
