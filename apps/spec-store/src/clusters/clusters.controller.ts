import { Controller, Delete, Get, HttpCode, Param, Post, Put, Query, Res } from '@nestjs/common';
import {
  type ApiToken,
  type Applied,
  ApplyRequest,
  buckets,
  type ClusterCredentials,
  type ClusterStatus,
  type ClusterSummary,
  ClusterUid,
  CredentialsRequest,
  type Head,
  type Ordered,
  type Plan,
} from '@slipway/contracts';
import { State } from '@slipway/runtime';
import type { Response } from 'express';
import * as z from 'zod';
import { CallerToken, ChecksScope, Requires } from '../access/access.guard';
import { ApiTokens, type KnownToken } from '../access/api-tokens';
import { hasRole, LEAST_ROLE, reaches } from '../access/reach';
import { Audited, Unaudited } from '../audit/audited';
import { ofDeletion, ofKubeconfig, ofOrder, ofRevision } from '../audit/remarks';
import { ClientCertificates } from '../certificates/client-certificates';
import { Name } from '../http/cluster-name';
import { streamLines } from '../http/json-lines';
import { JsonBody, parsed } from '../http/parsed';
import { Expected, type Precondition } from '../http/precondition';
import { ClusterRecords } from './cluster-records';
import { Deletion } from './deletion';
import { cancelReplacement, pause, requestReplacement, resume } from './machine-orders';
import { Orders } from './orders';
import { Revisions } from './revisions';
import { StatusFeed } from './status-feed';

export const SPEC_LIMIT_BYTES = 64 * 1024 * 1024;

/** Any text, so that a mistyped name gets a suggestion. */
const Machine = () => Param('machine', parsed(z.string().max(256)));

const quotingFor = (caller: ApiToken) => (hasRole(caller, LEAST_ROLE['clusters:access']) ? 'whole' : 'first-line');

@Controller('v1/clusters')
export class ClustersController {
  constructor(
    private readonly records: ClusterRecords,
    private readonly revisions: Revisions,
    private readonly feed: StatusFeed,
    private readonly deletion: Deletion,
    private readonly certificates: ClientCertificates,
    private readonly orders: Orders,
    private readonly state: State,
    private readonly tokens: ApiTokens,
  ) {}

  @Get()
  @Requires('clusters:read')
  @ChecksScope()
  async list(@CallerToken() caller: ApiToken): Promise<ClusterSummary[]> {
    return (await this.feed.summaries()).filter(({ name }) => reaches(caller, name));
  }

  @Get(':name')
  @Requires('clusters:read')
  async status(@Name() name: string, @CallerToken() caller: ApiToken): Promise<ClusterStatus> {
    return this.feed.status(await this.records.byName(name), quotingFor(caller));
  }

  @Get(':name/watch')
  @Requires('clusters:read')
  async watch(@Name() name: string, @CallerToken() caller: KnownToken, @Res() response: Response): Promise<void> {
    const { uid } = await this.records.byName(name);
    await streamLines(response, (open) =>
      this.tokens.whileActive(caller, open, (signal) => this.feed.follow(uid, quotingFor(caller), signal)),
    );
  }

  @Put(':name')
  @HttpCode(202)
  @Requires('clusters:write')
  @Audited('apply', ofRevision)
  apply(
    @Name() name: string,
    @JsonBody(ApplyRequest, SPEC_LIMIT_BYTES) request: ApplyRequest,
    @CallerToken() caller: ApiToken,
    @Expected() expected: Precondition,
  ): Promise<Applied> {
    return this.revisions.apply(name, request, caller, expected);
  }

  @Delete(':name')
  @HttpCode(202)
  @Requires('clusters:write')
  @Audited('delete', ofDeletion)
  async delete(
    @Name() name: string,
    @Query('uid', parsed(ClusterUid.optional())) uid?: string,
  ): Promise<ClusterStatus> {
    return this.feed.status(await this.deletion.begin(name, uid), 'whole');
  }

  @Post(':name/pause')
  @HttpCode(202)
  @Requires('clusters:write')
  @Audited('pause', ofOrder)
  pause(@Name() name: string, @CallerToken() caller: ApiToken): Promise<Ordered> {
    return this.order(name, (head) => pause(head, { at: new Date().toISOString(), by: caller.name }));
  }

  @Post(':name/resume')
  @HttpCode(202)
  @Requires('clusters:write')
  @Audited('resume', ofOrder)
  resume(@Name() name: string): Promise<Ordered> {
    return this.order(name, resume);
  }

  @Post(':name/machines/:machine/replace')
  @HttpCode(202)
  @Requires('clusters:write')
  @Audited('replace', ofOrder)
  replace(@Name() name: string, @Machine() machine: string): Promise<Ordered> {
    return this.order(name, (head, plan) => requestReplacement(head, plan, machine));
  }

  @Post(':name/machines/:machine/replace/check')
  @HttpCode(200)
  @Requires('clusters:write')
  @Unaudited()
  checkReplace(@Name() name: string, @Machine() machine: string): Promise<Ordered> {
    return this.order(name, (head, plan) => {
      requestReplacement(head, plan, machine);
      return head;
    });
  }

  @Delete(':name/machines/:machine/replace')
  @HttpCode(202)
  @Requires('clusters:write')
  @Audited('replace.cancel', ofOrder)
  cancelReplace(@Name() name: string, @Machine() machine: string): Promise<Ordered> {
    return this.order(name, (head, plan) => cancelReplacement(head, plan, machine));
  }

  @Post(':name/credentials')
  @Requires('clusters:access')
  @Audited('kubeconfig', ofKubeconfig)
  async credentials(
    @Name() name: string,
    @JsonBody(CredentialsRequest) request: CredentialsRequest,
    @CallerToken() caller: ApiToken,
  ): Promise<ClusterCredentials> {
    return this.certificates.forUser(await this.records.byName(name), caller, request);
  }

  private async order(name: string, change: (head: Head, plan: Plan | undefined) => Head): Promise<Ordered> {
    const { uid } = await this.records.byName(name);
    let changed = false;
    await this.orders.give(uid, async (head) => {
      const next = change(head, await this.state.bucket(buckets.plans).read(uid));
      changed = next !== head;
      return next;
    });
    return { ...(await this.feed.status(await this.records.byUid(uid), 'whole')), changed };
  }
}
