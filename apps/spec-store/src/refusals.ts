import { formatProblem, type Problem } from '@slipway/cluster-model';
import { Refusal } from '@slipway/contracts';

export type RefusalCode =
  | 'BadRequest'
  | 'Unauthenticated'
  | 'EnrolmentRefused'
  | 'Forbidden'
  | 'NotFound'
  | 'SecretMissing'
  | 'Conflict'
  | 'Stale'
  | 'TooLarge'
  | 'TooManyRequests'
  | 'InvalidSpec'
  | 'BackupUnfit'
  | 'BackupFormatNewer'
  | 'BackupStoreUnreachable'
  | 'AgentUnreachable'
  | 'StateDamaged';

export const refusal = (code: RefusalCode, message: string, fix: string) => new Refusal({ code, message, fix });

export class InvalidSpec extends Refusal {
  constructor(readonly problems: readonly Problem[]) {
    super({
      code: 'InvalidSpec' satisfies RefusalCode,
      message: problems.map(formatProblem).join('\n'),
      fix: 'Nothing was stored.',
    });
  }
}
