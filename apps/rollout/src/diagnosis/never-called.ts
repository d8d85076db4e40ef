import type { GuestSighting, PlannedMachine, Trouble } from '@slipway/contracts';
import { elapsedMs, type Facts } from '../facts';

const CERTAIN_AFTER_MINUTES = 10;
const [SOONEST_MS, LATEST_MS] = [20_000, 90_000];

/** Twice what the cluster's slowest machine took from power-on to its enrolment. */
function patienceMs({ vms, enrolments }: Facts): number {
  const bootsMs = [...enrolments].flatMap(([name, { enrolledAt }]) => {
    const startedAt = vms.get(name)?.startedAt;
    return startedAt === undefined ? [] : [Date.parse(enrolledAt) - Date.parse(startedAt)];
  });
  return bootsMs.length === 0 ? LATEST_MS : Math.min(LATEST_MS, Math.max(SOONEST_MS, 2 * Math.max(...bootsMs)));
}

/** A suspicion makes vsphere-iso ask vCenter about the guest, and the next pass has the answer. */
export function checkCall(facts: Facts, machine: PlannedMachine): { trouble?: Trouble; suspicion?: Trouble } {
  const { name, stage, stageSince } = machine;
  const waitedMs = elapsedMs(facts, stageSince);
  if (stage !== 'Booting' || facts.enrolments.has(name) || waitedMs < SOONEST_MS || waitedMs < patienceMs(facts))
    return {};
  const { message, fix } = explain(facts.vms.get(name)?.guest, machine);
  const saying = (first: string) => ({ code: 'NeverCalled', message: `${first} ${message}`.trim(), fix });
  return waitedMs > CERTAIN_AFTER_MINUTES * 60_000
    ? {
        trouble: saying(
          `The VM has been on for ${CERTAIN_AFTER_MINUTES} minutes and has not enrolled. Its token lasts 30 by default.`,
        ),
      }
    : { suspicion: saying('The VM was started, and has not called Slipway.') };
}

function explain(guest: GuestSighting | undefined, { name, address }: PlannedMachine): Omit<Trouble, 'code'> {
  const onConsole =
    "Check on its console that cloud-init ran and that it reaches the file mirror and Slipway's advertised address.";
  if (!guest) return { message: '', fix: onConsole };
  const { powerState, toolsRunning, hostName, addresses, disconnected } = guest;
  if (powerState !== 'poweredOn') {
    return {
      message: `vCenter shows it as ${powerState}.`,
      fix: "Look in the VM's events for what stopped it, and power it on.",
    };
  }
  if (disconnected.length > 0) {
    return {
      message: `vCenter shows it on, with its NIC on ${disconnected.join(', ')} disconnected.`,
      fix: 'Connect the NIC, and check that its port group has a free port on that host.',
    };
  }
  if (!toolsRunning) {
    return {
      message:
        'vCenter shows it on, with VMware Tools not running: the guest has not booted, or its template lacks open-vm-tools.',
      fix: onConsole,
    };
  }
  const seen = `vCenter shows it on, with the host name ${hostName ?? '(none)'} and ${addresses.join(', ') || 'no address'}`;
  if (address === undefined ? addresses.length > 0 : addresses.includes(address)) {
    return {
      message: `${seen}, so it has booted.`,
      fix: "Check the subnet's network, gateway and name servers, and that firewalls let it reach Slipway's advertised address.",
    };
  }
  if (address === undefined) return { message: `${seen}.`, fix: "Check that DHCP answers on the subnet's network." };
  if (hostName === name || (hostName === undefined && addresses.length === 0)) {
    return { message: `${seen}, and not yet ${address}.`, fix: `The guest may still be starting. ${onConsole}` };
  }
  return {
    message: `${seen}, not ${address}: cloud-init has not applied its ISO.`,
    fix: 'If this lasts: the template needs cloud-init with the NoCloud data source, and `cloud-init clean` before it is shut down.',
  };
}
