import { Injectable } from '@nestjs/common';
import { buckets, JOURNAL, type MachineRef, Refusal, type SupportEvent } from '@slipway/contracts';
import { Messenger, State } from '@slipway/runtime';
import { History } from '../changes/history';
import type { StoredCluster } from '../clusters/cluster-records';
import { StatusFeed } from '../clusters/status-feed';
import { LogReader, refusalOnly } from './log-reader';
import type { Redact } from '../redaction/redaction';
import { TimelineFeed } from './timeline-feed';

const REVISIONS = 50;
const [JOURNAL_LINES, OTHER_LINES] = [5_000, 1_000];

/** All that helps to find a cluster's fault, as files. No record of secrets is read into it. */
@Injectable()
export class SupportBundle {
  constructor(
    private readonly state: State,
    private readonly messenger: Messenger,
    private readonly status: StatusFeed,
    private readonly timeline: TimelineFeed,
    private readonly history: History,
  ) {}

  async *collect(cluster: StoredCluster, redact: Redact, signal: AbortSignal): AsyncGenerator<SupportEvent> {
    const { uid, head } = cluster;
    const status = await this.status.status(cluster, 'whole');
    const { spec } = await this.history.print(cluster, head.value.generation, false);
    yield { event: 'file', path: 'spec.yaml', text: redact(spec) };

    const records: Record<string, unknown> = {
      server: { version: process.env.SLIPWAY_BUILD_VERSION, node: process.version, now: new Date().toISOString() },
      status,
      events: await this.timeline.read(uid),
      history: await this.history.list(cluster, REVISIONS),
    };
    for (const definition of [
      buckets.specs,
      buckets.renders,
      buckets.plans,
      buckets.placements,
      buckets.addons,
      buckets.heard,
      buckets.distress,
    ]) {
      records[`records/${definition.name}`] = await this.state.bucket<unknown>(definition).read(uid);
    }
    for (const definition of [buckets.vms, buckets.reports, buckets.enrolments]) {
      records[`records/${definition.name}`] = await this.state.bucket<unknown>(definition).list(uid);
    }
    const withoutSecrets = (_key: string, value: unknown) => (typeof value === 'string' ? redact(value) : value);
    for (const [name, value] of Object.entries(records)) {
      yield { event: 'file', path: `${name}.json`, text: `${JSON.stringify(value ?? null, withoutSecrets, 2)}\n` };
    }

    for (const { name: machine } of status.machines) {
      if (signal.aborted) return;
      yield* this.logsOf({ cluster: uid, machine }, redact);
    }
    yield { event: 'end' };
  }

  private async *logsOf(ref: MachineRef, redact: Redact): AsyncGenerator<SupportEvent> {
    const [reader, folder] = [new LogReader(this.messenger, ref, redact), `machines/${ref.machine}`];
    const listed = await reader.list().catch(refusalOnly);
    if (listed instanceof Refusal) {
      yield { event: 'missing', path: folder, reason: listed.trouble.message };
      return;
    }
    for (const unit of new Set([...listed.sources, ...listed.units])) {
      const path = `${folder}/${unit.replace(/[^\w@.-]/g, '_')}.log`;
      const lines = await reader.read([unit], unit === JOURNAL ? JOURNAL_LINES : OTHER_LINES).catch(refusalOnly);
      if (lines instanceof Refusal) yield { event: 'missing', path, reason: lines.trouble.message };
      else
        yield { event: 'file', path, text: lines.map(({ at, source, text }) => `${at} ${source}: ${text}\n`).join('') };
    }
  }
}
