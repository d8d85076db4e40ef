import { Controller, Delete, Get, Headers, HttpCode, Post, Query, Res } from '@nestjs/common';
import { type ApiToken, ApplyRequest, type BackupSummary, nodeBackupKit, nodeRestoreKit } from '@slipway/contracts';
import { type RestoreCancelled, type RestoreCheck, type RestoreOrdered, RestoreRequest } from '@slipway/contracts';
import { Answers, type NodeCall } from '@slipway/runtime';
import type { Response } from 'express';
import * as z from 'zod';
import { CallerToken, Requires } from '../access/access.guard';
import { Audited } from '../audit/audited';
import { ofBackup, ofRestore } from '../audit/remarks';
import { SPEC_LIMIT_BYTES } from '../clusters/clusters.controller';
import { Name } from '../http/cluster-name';
import { JsonBody, parsed } from '../http/parsed';
import { BackupStores } from './backup-stores';
import { Backups } from './backups';
import { Kits } from './kits';
import { RestoreChecks } from './restore-checks';
import { Restores } from './restores';

const HEARTBEAT_MS = 10_000;

const Seconds = z.coerce.number().int().min(1).max(86_400).default(1_800);

@Controller('v1/clusters/:name')
class BackupsController {
  constructor(
    private readonly backups: Backups,
    private readonly checks: RestoreChecks,
    private readonly restores: Restores,
  ) {}

  @Get('backups')
  @Requires('clusters:read')
  list(@Name() name: string): Promise<BackupSummary[]> {
    return this.backups.list(name);
  }

  /** It changes nothing, but like an apply it uses stored logins on the server that the spec names. */
  @Post('backups/list')
  @HttpCode(200)
  @Requires('clusters:write')
  @Audited('backup.list')
  async listFor(
    @Name() name: string,
    @JsonBody(ApplyRequest, SPEC_LIMIT_BYTES) spec: ApplyRequest,
    @CallerToken() caller: ApiToken,
  ) {
    return this.backups.listIn((await this.checks.read(name, spec, caller)).source, name);
  }

  @Post('backups')
  @Requires('clusters:write')
  @Audited('backup', ofBackup)
  take(
    @Name() name: string,
    @Query('timeoutSeconds', parsed(Seconds)) seconds: number,
    @Headers('prefer') prefer: string | undefined,
    @Res({ passthrough: true }) response: Response,
  ): Promise<BackupSummary | undefined> {
    const left = new AbortController();
    response.once('close', () => left.abort());
    // Interim answers keep the connection open and the status undecided. Some clients take one for the last.
    const heartbeat = prefer === 'processing' ? setInterval(() => response.writeProcessing(), HEARTBEAT_MS) : undefined;
    return this.backups.take(name, seconds * 1000, left.signal).finally(() => clearInterval(heartbeat));
  }

  @Post('restore/check')
  @HttpCode(200)
  @Requires('clusters:write')
  @Audited('restore.check')
  check(
    @Name() name: string,
    @JsonBody(RestoreRequest, SPEC_LIMIT_BYTES) request: RestoreRequest,
    @CallerToken() caller: ApiToken,
  ): Promise<RestoreCheck> {
    return this.restores.check(name, request, caller);
  }

  @Post('restore')
  @HttpCode(202)
  @Requires('clusters:write')
  @Audited('restore', ofRestore)
  restore(
    @Name() name: string,
    @JsonBody(RestoreRequest, SPEC_LIMIT_BYTES) request: RestoreRequest,
    @CallerToken() caller: ApiToken,
  ): Promise<RestoreOrdered> {
    return this.restores.order(name, request, caller);
  }

  @Delete('restore')
  @Requires('clusters:write')
  @Audited('restore.cancel')
  cancel(@Name() name: string): Promise<RestoreCancelled> {
    return this.restores.cancel(name);
  }
}

@Controller()
class KitsController {
  constructor(private readonly kits: Kits) {}

  @Answers(nodeBackupKit)
  backupKit({ from, body }: NodeCall<typeof nodeBackupKit>) {
    return this.kits.backupKitPiece(from, body.offset);
  }

  @Answers(nodeRestoreKit)
  restoreKit({ from, body }: NodeCall<typeof nodeRestoreKit>) {
    return this.kits.restoreKit(from, body.restore);
  }
}

export const BACKUPS = {
  controllers: [BackupsController, KitsController],
  providers: [Backups, BackupStores, Kits, RestoreChecks, Restores],
};
