import { AuditEntry, type AuditQuery, TokenCreated, TokenRevoked, TokenSummary } from '@slipway/contracts';
import type { TokenRequest } from '@slipway/contracts';
import { parseJson } from '@slipway/presentation';
import * as z from 'zod';
import { currentLogin } from '../server/current-login';
import type { Login } from '../server/login-file';
import { misunderstood } from '../server/server-failure';
import { type Call, join, stream } from '../server/transport';

export async function connectForAccess(): Promise<AccessClient> {
  return new AccessClient(await currentLogin());
}

/** The routes for tokens and the audit log. */
export class AccessClient {
  constructor(private readonly login: Login) {}

  createToken(body: TokenRequest): Promise<TokenCreated> {
    return this.call(TokenCreated, { method: 'POST', path: '/v1/tokens', body });
  }

  listTokens(): Promise<TokenSummary[]> {
    return this.call(z.array(TokenSummary), { method: 'GET', path: '/v1/tokens' });
  }

  revokeToken(id: string): Promise<TokenRevoked> {
    return this.call(TokenRevoked, { method: 'DELETE', path: `/v1/tokens/${id}` });
  }

  readAudit(query: AuditQuery): Promise<AuditEntry[]> {
    const search = new URLSearchParams();
    for (const [name, value] of Object.entries<string | number | undefined>(query)) {
      if (value !== undefined) search.set(name, String(value));
    }
    return this.call(z.array(AuditEntry), { method: 'GET', path: `/v1/audit?${search.toString()}` });
  }

  private async call<Answer>(schema: z.ZodType<Answer>, call: Call): Promise<Answer> {
    const answer = schema.safeParse(parseJson(await join(stream(this.login, call))));
    if (!answer.success) throw misunderstood(this.login.server);
    return answer.data;
  }
}
