import type { Trouble } from '@slipway/contracts';
import { isSilent } from '../agents/reports';
import { elapsedMs, type Facts } from '../facts';
import { breaksCertificates, isEffectOfClock, wrongClock } from './clock';

/** A machine repeats its call at least once a minute. */
const STANDS_FOR_MS = 150_000;

const FIXES = new Map([
  ['ChecksumMismatch', "Put the right file on the mirror, or correct the spec's assets.fileHashes."],
  ['DownloadFailed', "Check that the file is there, and the spec's assets.fileRepository, trustedCAs and egressProxy."],
  ['TemplateUnfit', 'Correct the template, and replace the machine.'],
  [
    'SlipwayUntrusted',
    "Check that Slipway's certificate names its advertised address, and that no proxy stands in between.",
  ],
  ['CannotEnrol', 'If Slipway refuses it, replace the machine.'],
  ['CannotConnect', "Let the machine reach Slipway's NATS port, 4222 by default, at the advertised address."],
]);

/** Why a machine does not report, in its own words. */
export function checkDistress(facts: Facts, machine: string): Trouble | undefined {
  const call = new Map(Object.entries(facts.distress?.machines ?? {})).get(machine);
  if (!call || !isSilent(facts, machine) || elapsedMs(facts, call.at) >= STANDS_FOR_MS) return undefined;
  const { code, message, clockAheadSeconds } = call;
  if (isEffectOfClock(clockAheadSeconds, message)) return wrongClock(clockAheadSeconds, message);
  const fix = FIXES.get(code) ?? "Look at the VM's console.";
  if (code !== 'SlipwayUntrusted' || !breaksCertificates(clockAheadSeconds)) return { code, message, fix };
  // That call gives no reason, so the clock may not be the only one.
  const clock = wrongClock(clockAheadSeconds, message);
  return { ...clock, fix: `${clock.fix} If it lasts with the clock right: ${fix}` };
}
