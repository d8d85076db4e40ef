import type { NodeReport, PlannedMachine, Trouble } from '@slipway/contracts';
import type { Facts } from '../facts';
import { breaksCertificates, isEffectOfClock, wrongClock } from './clock';
import { checkDistress } from './distress';
import { checkCall } from './never-called';

export interface Concerns {
  readonly trouble?: Trouble | undefined;
  readonly suspicion?: Trouble | undefined;
  /** Worth mending, but no cause of a wait. */
  readonly warning?: Trouble | undefined;
}

/** What seems wrong inside a guest, by its report or, without one, by whatever else is known. */
export function findConcerns(facts: Facts, machine: PlannedMachine, report: NodeReport | undefined): Concerns {
  const distress = checkDistress(facts, machine.name);
  if (distress) return { trouble: distress };
  if (!report) return checkCall(facts, machine);
  const { trouble, suspicion, detail = '', clockAheadSeconds: ahead } = report;
  if (ahead === undefined) return { trouble, suspicion };
  if (trouble && isEffectOfClock(ahead, trouble.message)) return { trouble: wrongClock(ahead, trouble.message) };
  if (!breaksCertificates(ahead)) return { trouble, suspicion, warning: wrongClock(ahead) };
  const hasOtherCause = suspicion && !isEffectOfClock(ahead, `${suspicion.message} ${detail}`);
  return { trouble, suspicion: hasOtherCause ? suspicion : wrongClock(ahead) };
}
