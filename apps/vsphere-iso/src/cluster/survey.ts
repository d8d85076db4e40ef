import { buckets, machineKey, type Plan, type PlannedMachine, type VmRecord } from '@slipway/contracts';
import type { Entry, State } from '@slipway/runtime';
import { handOver, isFinished, needsAddresses, nextDoubtMs } from './handover';

/** A cluster's plan and records, without its finished machines. */
export interface Survey {
  readonly plan: Plan;
  readonly machines: readonly { machine: PlannedMachine; key: string; entry: Entry<VmRecord> | undefined }[];
  /** Records whose machines the plan lacks. */
  readonly unplanned: readonly Entry<VmRecord>[];
}

export async function survey(state: State, cluster: string): Promise<Survey | undefined> {
  const vms = state.bucket(buckets.vms);
  // Before the plan, so that a record whose machine the plan lacks is never a newer one.
  const keys = new Set(await vms.keys(cluster));
  const plan = await state.bucket(buckets.plans).read(cluster);
  if (!plan) return undefined;
  const open = plan.machines
    .map((machine) => {
      const key = machineKey({ cluster, machine: machine.name });
      return { machine, key, isRecorded: keys.delete(key) };
    })
    .filter(({ machine, isRecorded }) => !isRecorded || !isFinished(machine))
    .map(async ({ machine, key, isRecorded }) => ({
      machine,
      key,
      entry: isRecorded ? await vms.get(key) : undefined,
    }));
  const [machines, unplanned] = await Promise.all([
    Promise.all(open),
    Promise.all([...keys].map((key) => vms.get(key))),
  ]);
  return { plan, machines, unplanned: unplanned.filter((entry) => entry !== undefined) };
}

/** How long until the next machine that is not Ready becomes a reason to look. */
export function msToNextDoubt({ machines }: Survey, now: number): number | undefined {
  const waits = machines.map(({ machine }) => nextDoubtMs(machine, now) - now).filter((ms) => ms > 0);
  return waits.length > 0 ? Math.min(...waits) : undefined;
}

export function asksForPass(found: Survey): boolean {
  const { plan, machines, unplanned } = found;
  return (
    plan.state !== 'active' ||
    msToNextDoubt(found, Date.now()) !== undefined ||
    unplanned.some(({ value }) => value.state === 'released') ||
    machines.some(({ machine, entry }) => handOver(machine, entry?.value) ?? needsAddresses(machine, entry?.value))
  );
}
