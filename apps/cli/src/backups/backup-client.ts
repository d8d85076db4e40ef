import { ClusterName } from '@slipway/cluster-model';
import { type ApplyRequest, BackupSummary, type RestoreRequest } from '@slipway/contracts';
import { RestoreCancelled, RestoreCheck, RestoreOrdered } from '@slipway/contracts';
import { parseJson } from '@slipway/presentation';
import * as z from 'zod';
import { Failure } from '../failure';
import type { Login } from '../server/login-file';
import { misunderstood } from '../server/server-failure';
import { type Call, join, stream } from '../server/transport';

/** The routes for one cluster's backups and restores. */
export class BackupClient {
  constructor(
    private readonly login: Login,
    private readonly name: string,
  ) {
    // An empty name or one with a slash would address another route.
    if (!ClusterName.safeParse(name).success) {
      throw new Failure(`No cluster can be named ${JSON.stringify(name)}. \`slipway get clusters\` lists the names.`);
    }
  }

  /** The server's interim answers keep the connection from counting as silent. */
  take(timeoutMs: number): Promise<BackupSummary> {
    const path = `backups?timeoutSeconds=${Math.min(86_400, Math.max(1, Math.ceil(timeoutMs / 1000)))}`;
    return this.call(BackupSummary, { method: 'POST', path, headers: { prefer: 'processing' } });
  }

  list(spec?: ApplyRequest): Promise<BackupSummary[]> {
    const call: Call = spec ? { method: 'POST', path: 'backups/list', body: spec } : { method: 'GET', path: 'backups' };
    return this.call(z.array(BackupSummary), call);
  }

  checkRestore(body: RestoreRequest): Promise<RestoreCheck> {
    return this.call(RestoreCheck, { method: 'POST', path: 'restore/check', body });
  }

  restore(body: RestoreRequest): Promise<RestoreOrdered> {
    return this.call(RestoreOrdered, { method: 'POST', path: 'restore', body });
  }

  cancelRestore(): Promise<RestoreCancelled> {
    return this.call(RestoreCancelled, { method: 'DELETE', path: 'restore' });
  }

  private async call<Answer>(schema: z.ZodType<Answer>, call: Call): Promise<Answer> {
    const text = await join(stream(this.login, { ...call, path: `/v1/clusters/${this.name}/${call.path}` }));
    const answer = schema.safeParse(parseJson(text));
    if (!answer.success) throw misunderstood(this.login.server);
    return answer.data;
  }
}
