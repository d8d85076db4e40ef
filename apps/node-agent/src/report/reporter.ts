import {
  BackupName,
  messageOf,
  nodeBeat,
  type NodeReport,
  nodeSync,
  SyncSchedule,
  Timestamp,
  type Trouble,
} from '@slipway/contracts';
import * as z from 'zod';
import type { Credentials } from '../credentials/credentials';
import { exists, readText } from '../host/files';
import type { Host } from '../host/host';
import type { Link } from '../link/link';
import { Loop } from '../loop/loop';
import type { Orders } from '../state/orders';
import type { Progress } from '../state/progress';
import { CLOUD_INIT_DISABLED } from '../tasks/cloud-init';
import { measureSkew } from './clock-skew';
import type { Status } from './status';

/** The assignment is taken as it was sent, since its digest covers fields that this agent may not know. */
const sync = {
  ...nodeSync,
  reply: z.object({
    assignment: z.unknown().optional(),
    syncAfterMs: z.int(),
    backupsWanted: z.array(BackupName).default([]),
    mark: z.string().optional(),
    now: Timestamp.optional(),
  }),
};

/** A report with a longer text would be refused whole. */
const clip = (text: string, limit = 8_192) =>
  text.length <= limit ? text : `${text.slice(0, limit / 2 - 1)}…${text.slice(-limit / 2)}`;

const clipTrouble = <T extends Trouble>(trouble: T): T => ({
  ...trouble,
  code: clip(trouble.code, 256),
  message: clip(trouble.message),
  fix: clip(trouble.fix),
});

/** Tells rollout what is true here, and takes the assignment from its answer. */
export class Reporter {
  readonly loop = new Loop({
    turn: () => this.sync(),
    failed: (error, failures) => {
      if (failures % 30 === 1) this.host.log(`Cannot report: ${messageOf(error)}`);
    },
    maxBackoffMs: 5_000,
  });
  private readonly schedule = new SyncSchedule({ steadyMs: () => performance.now(), wallMs: Date.now });

  constructor(
    private readonly host: Host,
    private readonly link: Link,
    private readonly orders: Orders,
    private readonly progress: Progress,
    private readonly credentials: Credentials,
    private readonly status: Status,
  ) {
    for (const event of [link.connected, link.woken]) event.add(this.schedule.doubt);
    for (const event of [link.connected, link.woken, status.changed]) event.add(this.loop.nudge);
  }

  private async sync(): Promise<number> {
    if (!this.link.isConnected) return 60_000;
    const { link, orders, schedule, status } = this;
    const compareClocks = ({ now }: { now?: string | undefined }) =>
      now !== undefined &&
      status.observe({ clockAheadSeconds: measureSkew(status.observed.clockAheadSeconds, now, Date.now()) });
    const report = this.buildReport();
    await schedule.keep(report, {
      beat: (mark) => link.request(nodeBeat, { mark }).then(compareClocks),
      async sync() {
        const reply = await link.request(sync, { report });
        compareClocks(reply);
        if (reply.assignment !== undefined) await orders.accept(reply.assignment);
        orders.want(reply.backupsWanted);
        return reply;
      },
    });
    return schedule.restMs;
  }

  private buildReport(): NodeReport {
    const { observed, trouble } = this.status;
    const { staged, started, restoreFetched } = this.progress.value;
    const { backups } = observed;
    return {
      ...observed,
      agentVersion: process.env.SLIPWAY_BUILD_VERSION ?? 'unreleased',
      bootId: readText(this.host, '/proc/sys/kernel/random/boot_id')?.trim() ?? '',
      staged: staged !== undefined && staged === this.orders.current?.assignment.bundle,
      started,
      cloudInitDisabled: started && exists(this.host, CLOUD_INIT_DISABLED),
      detail: observed.detail && clip(observed.detail),
      trouble: trouble && clipTrouble(trouble),
      backups: backups && { ...backups, failure: backups.failure && clipTrouble(backups.failure) },
      restoreFetched: restoreFetched === this.orders.current?.assignment.restore ? restoreFetched : undefined,
      certificatesExpireAt: this.credentials.expiresAt,
    };
  }
}
