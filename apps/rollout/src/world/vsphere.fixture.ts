import { subnetsOf } from '@slipway/cluster-model';

export const POOL = Array.from({ length: 80 }, (_, index) => `192.0.2.${20 + index}`);

export function advanceVm(world, { name, desired, joined, group, revision, role }) {
  const vm = world.vms.get(name);
  const set = (change) => world.vms.set(name, { nics: [], etcdDisks: [], ...vm, ...change });
  if (desired === 'absent') {
    set({ state: !vm || ['destroying', 'released'].includes(vm.state) ? 'released' : 'destroying' });
    if (!world.dead.has(name)) world.kill(name, { noticed: false });
  } else if (world.head.state !== 'active') return;
  else if (!vm || (vm.state === 'provisioning' && vm.nics.length === 0)) {
    const [subnet] = subnetsOf(world.revisions.get(revision), group);
    const held = [...world.vms.values()]
      .filter(({ state }) => state !== 'released')
      .map(({ nics }) => nics[0]?.address);
    const address = subnet.addressPool && POOL.slice(0, world.poolSize).find((one) => !held.includes(one));
    const exhausted = { code: 'PoolExhausted', message: 'No address is free.', fix: 'Widen the pool.' };
    if (subnet.addressPool && !address) set({ state: 'provisioning', trouble: exhausted });
    else
      set({ state: 'provisioning', detail: 'Cloning', trouble: undefined, nics: [{ subnet: subnet.name, address }] });
  } else if (vm.state === 'provisioning') {
    const etcdDisks = role === 'ControlPlane' ? [{ cluster: 'main', uuid: `disk-${name}` }] : [];
    set({ state: 'running', detail: undefined, uuid: `uuid-${name}`, etcdDisks, iso: 'seed.iso' });
  } else if (joined) set({ iso: undefined });
}
