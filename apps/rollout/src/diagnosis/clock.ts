import type { Trouble } from '@slipway/contracts';

/** Certificates are dated back by this much, so a clock that is further behind refuses every new one. */
const BREAKS_CERTIFICATES_SECONDS = 300;

const UNITS = [
  ['days', 86_400],
  ['hours', 3_600],
  ['minutes', 60],
] as const;

export const breaksCertificates = (aheadSeconds: number) => Math.abs(aheadSeconds) >= BREAKS_CERTIFICATES_SECONDS;

/** A clock that is behind makes a certificate too new, and one that is ahead makes it too old. */
export function isEffectOfClock(aheadSeconds: number, failure: string): boolean {
  return breaksCertificates(aheadSeconds) && (aheadSeconds < 0 ? /not yet valid/i : /has expired/i).test(failure);
}

/** The amount is rough, so that the words stay the same from one measurement to the next. */
export function wrongClock(aheadSeconds: number, effect?: string): Trouble {
  const off = Math.abs(aheadSeconds);
  const [unit, seconds] = UNITS.find(([, size]) => off >= 1.5 * size) ?? ['seconds', 1];
  const amount = `${Math.round(off / seconds)} ${unit} ${aheadSeconds > 0 ? 'ahead of' : 'behind'}`;
  return {
    code: 'ClockWrong',
    message: `Its clock is about ${amount} Slipway's. ${effect ?? 'Certificates and tokens may be refused.'}`,
    fix: "A VM starts with its ESXi host's time: set NTP on the hosts, and ntp.servers in the spec. If every machine is off alike, check Slipway's own clock.",
  };
}
