import type { Trouble } from '@slipway/contracts';
import { readGuest } from '@slipway/vsphere';
import { isSlowToCall } from '../cluster/handover';
import { bootMachine } from './boot';
import { cloneMachine } from './clone';
import { destroyMachine } from './destroy';
import { findOwnVm, type OwnVm } from './find-vm';
import { deleteIso, retireIso } from './iso';
import type { Job } from './job';
import { isOutOfReach } from './out-of-reach';

/** How long a clone call whose outcome is unknown may take to show up as a task. */
const CLONE_ARRIVAL_MS = 30_000;

/** Makes the VM once. Nothing if it was made and is missing. */
export async function findOrClone(job: Job): Promise<OwnVm | undefined> {
  const { machine, journal } = job;
  const existed = journal.record.made !== undefined || machine.vmUuid !== undefined;
  const found = journal.record.clone || existed ? await findOwnVm(job) : undefined;
  if (found || !existed) return found ?? cloneMachine(job);
  await journal.settle({ state: 'missing', trouble: missing(job) });
  return undefined;
}

/** After a VM's first start, its power is left to vSphere HA and to people. */
export async function keepRunning(job: Job, vm: OwnVm): Promise<void> {
  const { machine, journal } = job;
  const booting = !hasStarted(job, vm);
  if (booting) await bootMachine(job, vm);
  else if (machine.joined && journal.record.iso !== undefined) await retireIso(job, vm);
  // No trouble, since a host that vCenter cannot reach may well be running its VMs.
  const seen = isOutOfReach(vm) ? vm.connectionState : vm.powerState;
  const guest = !booting && isSlowToCall(machine) ? await readGuest(job.session, vm.ref, job.signal) : undefined;
  await journal.settle({
    state: 'running',
    ...(booting && { startedAt: new Date().toISOString() }),
    guest: guest && { ...guest, powerState: seen },
    detail: booting || seen === 'poweredOn' ? undefined : `The VM is ${seen}`,
  });
}

/** Gives the time to wait if the VM may yet appear, and nothing once vSphere holds no trace of the machine. */
export async function makeAbsent(job: Job): Promise<number | undefined> {
  const { clone, made } = job.journal.record;
  const waitMs = clone?.sentAt && !made ? Date.parse(clone.sentAt) + CLONE_ARRIVAL_MS - Date.now() : 0;
  const vm = await findOwnVm(job);
  if (vm) await destroyMachine(job, vm);
  else if (waitMs > 0) return waitMs;
  else await deleteIso(job, undefined);
  return undefined;
}

function hasStarted({ journal: { record }, machine }: Job, vm: OwnVm): boolean {
  if (machine.joined || record.state === 'running') return true;
  // The UUID is written last of all before the power-on call.
  return record.uuid !== undefined && (record.state === 'missing' || vm.powerState !== 'poweredOff');
}

function missing({ machine, document }: Job): Trouble {
  return {
    code: 'VmMissing',
    message: `vCenter no longer shows the VM ${machine.name}. It is not made again, since it may be running out of sight.`,
    fix: `Register it again or restore the vCenter user's access to it. If it is gone for good, repair replaces the machine; to do so now, run: slipway replace ${document.cluster.metadata.name} ${machine.name}`,
  };
}
