import { Controller, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import {
  type ApiToken,
  type Applied,
  ApplyRequest,
  type ChangePlan,
  type HistoryEntry,
  type RevisionText,
  RollbackRequest,
} from '@slipway/contracts';
import * as z from 'zod';
import { CallerToken, Requires } from '../access/access.guard';
import { Audited, Unaudited } from '../audit/audited';
import { ofRevision } from '../audit/remarks';
import { ClusterRecords } from '../clusters/cluster-records';
import { SPEC_LIMIT_BYTES } from '../clusters/clusters.controller';
import { Revisions } from '../clusters/revisions';
import { Name } from '../http/cluster-name';
import { JsonBody, parsed } from '../http/parsed';
import { Expected, type Precondition } from '../http/precondition';
import { History } from './history';
import { Planner } from './planner';

const Count = z.coerce.number().int().positive();

@Controller('v1/clusters/:name')
export class ChangesController {
  constructor(
    private readonly records: ClusterRecords,
    private readonly revisions: Revisions,
    private readonly planner: Planner,
    private readonly history: History,
  ) {}

  @Post('plan')
  @HttpCode(200)
  @Requires('clusters:read')
  @Unaudited()
  plan(@Name() name: string, @JsonBody(ApplyRequest, SPEC_LIMIT_BYTES) request: ApplyRequest): Promise<ChangePlan> {
    return this.planner.plan(name, request);
  }

  @Get('revisions')
  @Requires('clusters:read')
  async list(@Name() name: string, @Query('limit', parsed(Count.default(50))) limit: number): Promise<HistoryEntry[]> {
    return this.history.list(await this.records.byName(name), limit);
  }

  @Get('revisions/:generation')
  @Requires('clusters:read')
  async print(@Name() name: string, @Param('generation', parsed(Count)) generation: number): Promise<RevisionText> {
    return this.history.print(await this.records.byName(name), generation, false);
  }

  /** Whoever has access to the cluster can read its Secrets there. */
  @Get('revisions/:generation/whole')
  @Requires('clusters:access')
  @Audited('revision.reveal')
  async reveal(@Name() name: string, @Param('generation', parsed(Count)) generation: number): Promise<RevisionText> {
    return this.history.print(await this.records.byName(name), generation, true);
  }

  @Post('rollback/plan')
  @HttpCode(200)
  @Requires('clusters:read')
  @Unaudited()
  planRollback(@Name() name: string, @JsonBody(RollbackRequest) { to }: RollbackRequest): Promise<ChangePlan> {
    return this.planner.plan(name, { rollbackTo: to });
  }

  @Post('rollback')
  @HttpCode(202)
  @Requires('clusters:write')
  @Audited('rollback', ofRevision)
  rollback(
    @Name() name: string,
    @JsonBody(RollbackRequest) { to }: RollbackRequest,
    @CallerToken() caller: ApiToken,
    @Expected() expected: Precondition,
  ): Promise<Applied> {
    return this.revisions.apply(name, { rollbackTo: to }, caller, expected);
  }
}
