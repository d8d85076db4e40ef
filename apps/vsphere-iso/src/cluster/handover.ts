import type { PlannedMachine, VmRecord } from '@slipway/contracts';

export const EMPTY_RECORD: VmRecord = { state: 'provisioning', nics: [], etcdDisks: [] };

export const REMOVING_ISO = 'Removing the ISO';
const LOOKING = 'Looking for the VM';

/** A restart of NATS makes every machine NotReady until its agent reports again, which says nothing of its VM. */
const NOT_READY_GRACE_MS = 90_000;

export function needsAddresses(machine: PlannedMachine, record: VmRecord = EMPTY_RECORD): boolean {
  return machine.desired === 'present' && record.state === 'provisioning' && record.nics.length === 0;
}

/** The plan repeats a record's trouble and its leftover ISO, so such a machine's record need not even be read. */
export function isFinished({ desired, stage, joined, detail, trouble }: PlannedMachine): boolean {
  return desired === 'present' && stage === 'Ready' && joined && detail === undefined && trouble === undefined;
}

/** The VM was made, and nothing is asked of its loop. */
export function isAtRest(joined: boolean, { state, retry, detail, iso }: VmRecord): boolean {
  if (retry || detail === LOOKING || detail === REMOVING_ISO) return false;
  return state === 'missing' || (state === 'running' && !(joined && iso !== undefined));
}

const GUEST_LOOK_MS = 60_000;

export function isSlowToCall({ stage, trouble, suspicion }: PlannedMachine): boolean {
  return stage === 'Booting' && (trouble ?? suspicion)?.code === 'NeverCalled';
}

/** When the machine will next give cause to look for its VM. */
export function nextDoubtMs(machine: PlannedMachine, now: number): number {
  const last = Date.parse(doubtedAt(machine, now) ?? '');
  return isSlowToCall(machine) && machine.downSince === undefined ? last + GUEST_LOOK_MS : last;
}

/** When the machine gives, or will give, cause to look for its VM. One that is slow to call does so every minute. */
function doubtedAt(machine: PlannedMachine, now: number): string | undefined {
  const { downSince, stage, stageSince } = machine;
  if (downSince === undefined && isSlowToCall(machine)) {
    return new Date(now - ((now - Date.parse(stageSince)) % GUEST_LOOK_MS)).toISOString();
  }
  if (downSince !== undefined || stage !== 'NotReady') return downSince;
  return new Date(Date.parse(stageSince) + NOT_READY_GRACE_MS).toISOString();
}

/**
 * The record that wakes a machine's loop for the plan's latest word, or nothing if it has been told. The write also
 * stops a pass that is under way, at its next compare-and-set.
 */
export function handOver(machine: PlannedMachine, record: VmRecord = EMPTY_RECORD): VmRecord | undefined {
  if (record.state === 'destroying' || record.state === 'released') return undefined;
  if (machine.desired === 'absent') {
    return { ...record, state: 'destroying', detail: 'Destroying the VM', trouble: undefined, retry: undefined };
  }
  const isTold = record.detail === REMOVING_ISO || record.retry !== undefined;
  if (record.state !== 'running' || isTold) return undefined;
  if (machine.joined && record.iso !== undefined) return { ...record, detail: REMOVING_ISO };
  const doubt = doubtedAt(machine, Date.now());
  const isNew = doubt !== undefined && doubt !== record.doubtedAt && Date.parse(doubt) <= Date.now();
  return isNew ? { ...record, detail: LOOKING, doubtedAt: doubt } : undefined;
}
