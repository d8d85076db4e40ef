import type { NodeReport, PlannedMachine, Trouble } from '@slipway/contracts';
import type { Facts } from '../facts';
import { breaksCertificates, wrongClock } from './clock';
import { checkDistress } from './distress';
import { checkCall } from './never-called';

export interface Concerns {
  readonly trouble?: Trouble | undefined;
  readonly suspicion?: Trouble | undefined;
}

/** What seems wrong inside a guest, by its report or, without one, by whatever else is known. */
export function findConcerns(facts: Facts, machine: PlannedMachine, report: NodeReport | undefined): Concerns {
  const distress = checkDistress(facts, machine.name);
  if (distress) return { trouble: distress };
  if (!report) return checkCall(facts, machine);
  const { trouble, suspicion, detail = '', clockAheadSeconds: ahead } = report;
  if (ahead === undefined) return { trouble, suspicion };
  const isEffect = (text: string) => breaksCertificates(ahead) && /not yet valid|has expired|certificate/i.test(text);
  if (trouble && isEffect(trouble.message)) return { trouble: wrongClock(ahead, trouble.message) };
  return { trouble, suspicion: suspicion && !isEffect(suspicion.message + detail) ? suspicion : wrongClock(ahead) };
}
