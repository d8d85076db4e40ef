import { type Addon, digestOf } from '@slipway/cluster-model';
import type { AddonAdmission, AddonsRecord, AddonState } from '@slipway/contracts';
import { inventoryOf, mergeInventories } from '../inventory/inventory';

/**
 * The record with which a pass starts. An add-on that was Ready and has not changed goes on showing that, but the record
 * answers the new admission only when the ledger has seen each such add-on checked again.
 */
export function openRecord(
  admission: AddonAdmission,
  addons: readonly Addon[],
  previous: AddonsRecord | undefined,
  now?: string,
): AddonsRecord {
  const digest = digestOf(admission);
  if (previous?.admission === digest) return previous;
  const before = previous?.addons ?? [];

  const wanted = addons.map((addon): AddonState => {
    const old = before.find(({ name }) => name === addon.name);
    const unchanged = old?.digest === digestOf(addon.objects);
    const jobImage = addon.job?.image ?? old?.jobImage;
    if (unchanged && old.state === 'Ready') return { ...old, critical: addon.critical, jobImage };
    const waits = addon.dependsOn.length > 0;
    return {
      name: addon.name,
      critical: addon.critical,
      // Once another version may have been applied in part, the old digest is no longer true.
      digest: unchanged ? old.digest : undefined,
      state: waits ? 'Waiting' : 'Applying',
      // Each Node that joins makes a new admission, and the wait goes on.
      since: old && old.state !== 'Ready' && previous?.generation === admission.generation ? old.since : now,
      detail: waits ? `waiting for ${addon.dependsOn.join(', ')}` : undefined,
      inventory: mergeInventories(old?.inventory ?? [], inventoryOf(addon)),
      jobImage,
    };
  });
  const removed = before
    .filter((old) => !addons.some(({ name }) => name === old.name))
    .map(({ name, inventory, jobImage, state, since }): AddonState => ({
      name,
      critical: false,
      state: 'Removing',
      since: state === 'Removing' ? since : now,
      inventory,
      jobImage,
    }));

  const content = digestOf({ ...admission, nodes: undefined, apiServers: undefined });
  const record = { generation: admission.generation, admission: digest, content, addons: [...wanted, ...removed] };
  const carried = wanted.filter(({ state }) => state === 'Ready').map(({ name }) => name);
  if (carried.length === 0) return record;
  // A check for drift that was cut short is still owed.
  const readinessOnly = previous?.content === content && (previous.rechecking?.readinessOnly ?? true);
  const rechecking = { admission: digest, addons: carried, readinessOnly };
  return { ...record, admission: digestOf({ unanswered: digest }), rechecking };
}
