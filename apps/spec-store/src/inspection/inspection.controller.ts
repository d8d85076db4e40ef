import { Controller, Get, Param, Query, Res } from '@nestjs/common';
import { buckets, EventsQuery, LogsQuery } from '@slipway/contracts';
import { Messenger, State } from '@slipway/runtime';
import type { Response } from 'express';
import * as z from 'zod';
import { CallerToken, ChecksScope, Requires } from '../access/access.guard';
import { ApiTokens, type KnownToken } from '../access/api-tokens';
import { reaches } from '../access/reach';
import { Audited } from '../audit/audited';
import { ClusterRecords } from '../clusters/cluster-records';
import { requireMachine } from '../clusters/machine-orders';
import { Name } from '../http/cluster-name';
import { streamLines } from '../http/json-lines';
import { parsed } from '../http/parsed';
import { Redactions } from '../redaction/redactions';
import { FleetFeed } from './fleet-feed';
import { LogReader } from './log-reader';
import { followLogs, readLogs } from './log-streams';
import { SupportBundle } from './support-bundle';
import { TimelineFeed } from './timeline-feed';

/** Streams that show what is going on. Each ends with its token. */
@Controller('v1')
export class InspectionController {
  constructor(
    private readonly state: State,
    private readonly messenger: Messenger,
    private readonly records: ClusterRecords,
    private readonly tokens: ApiTokens,
    private readonly fleet: FleetFeed,
    private readonly timeline: TimelineFeed,
    private readonly redactions: Redactions,
    private readonly bundle: SupportBundle,
  ) {}

  @Get('fleet/watch')
  @Requires('clusters:read')
  @ChecksScope()
  watchFleet(@CallerToken() caller: KnownToken, @Res() response: Response): Promise<void> {
    return this.send(response, caller, (signal) => this.fleet.follow((name) => reaches(caller, name), signal));
  }

  @Get('clusters/:name/events')
  @Requires('clusters:read')
  async events(
    @Name() name: string,
    @Query(parsed(EventsQuery)) { follow }: EventsQuery,
    @CallerToken() caller: KnownToken,
    @Res() response: Response,
  ): Promise<void> {
    const { uid } = await this.records.byName(name);
    await this.send(response, caller, (signal) => this.timeline.stream(uid, follow, signal));
  }

  /** A log may hold secrets that Slipway does not know, so this is for those who could read them in the cluster. */
  @Get('clusters/:name/machines/:machine/logs')
  @Requires('clusters:access')
  @Audited('logs')
  async logs(
    @Name() name: string,
    @Param('machine', parsed(z.string().max(256))) machine: string,
    @Query(parsed(LogsQuery)) query: LogsQuery,
    @CallerToken() caller: KnownToken,
    @Res() response: Response,
  ): Promise<void> {
    const cluster = await this.records.byName(name);
    const readPlan = () => this.state.bucket(buckets.plans).read(cluster.uid);
    requireMachine(cluster.head.value, await readPlan(), machine);
    const isGone = async () => !(await readPlan())?.machines.some(({ name }) => name === machine);
    const reader = new LogReader(this.messenger, { cluster: cluster.uid, machine }, await this.redactions.of(cluster));
    if (query.follow) return this.send(response, caller, (signal) => followLogs(reader, query, isGone, signal));
    // Before anything is sent, so that a silent agent fails the request.
    const listed = await reader.list();
    await this.send(response, caller, () => readLogs(reader, query, listed));
  }

  @Get('clusters/:name/support-bundle')
  @Requires('clusters:access')
  @Audited('support-bundle')
  async supportBundle(
    @Name() name: string,
    @CallerToken() caller: KnownToken,
    @Res() response: Response,
  ): Promise<void> {
    const cluster = await this.records.byName(name);
    const redact = await this.redactions.of(cluster);
    await this.send(response, caller, (signal) => this.bundle.collect(cluster, redact, signal));
  }

  private send(response: Response, caller: KnownToken, values: Parameters<typeof streamLines>[1]): Promise<void> {
    return streamLines(response, (open) => this.tokens.whileActive(caller, open, values));
  }
}

export const INSPECTION = {
  controllers: [InspectionController],
  providers: [FleetFeed, SupportBundle, TimelineFeed],
};
