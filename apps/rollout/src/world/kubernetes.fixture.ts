import { parseTaint } from '@slipway/cluster-model';
import { readyApiServers } from '../agents/reports';
import { ObservedNode } from '../nodes/observed-node';
import { hasQuorum } from './etcd.fixture';

export function viewNodes(world) {
  if (!world.apiReachable) return { seen: false, reason: 'Unreachable', message: 'No answer.' };
  if (readyApiServers(world, world.machines).length === 0) return { seen: false, reason: 'NoApiServer', message: '' };
  if (![...world.etcd.values()].every((list) => hasQuorum(world, list)))
    return { seen: false, reason: 'Unreachable', message: '' };
  if (!world.addons) return { seen: false, reason: 'Forbidden', message: '' };
  return { seen: true, byName: new Map([...world.nodes].map(([name, node]) => [name, ObservedNode.parse(node)])) };
}

export function registerNode(world, { machine: name, vmUuid, taints }) {
  const spec = { providerID: `vsphere://${vmUuid}`, taints: taints.map(parseTaint) };
  const node = world.nodes.get(name) ?? { metadata: { name, uid: `uid-${name}`, resourceVersion: '1' }, spec };
  const ready = world.podNetwork ? { status: 'True' } : { status: 'False', message: 'reason:NetworkPluginNotReady' };
  world.nodes.set(name, { ...node, status: { ...node.status, conditions: [{ type: 'Ready', ...ready }] } });
}

export function noticeDeath(world, name) {
  world.unnoticed.delete(name);
  const node = world.nodes.get(name);
  if (!node || !world.dead.has(name)) return;
  node.status = { conditions: [{ type: 'Ready', status: 'Unknown', lastTransitionTime: world.now }] };
}

export function carryOut(world) {
  const { nodePatches, evictions, nodeDeletions } = world.decision;
  const evicted = evictions.filter(({ refusal }) => !refusal);
  for (const [name, pods] of world.pods)
    world.pods.set(
      name,
      pods.filter((pod) => !evicted.includes(pod)),
    );
  for (const { name } of nodeDeletions) world.nodes.delete(name);
  for (const { name, body } of nodePatches) {
    const { metadata, spec } = world.nodes.get(name);
    for (const field of ['labels', 'annotations']) {
      const entries = Object.entries({ ...metadata[field], ...body.metadata[field] });
      metadata[field] = Object.fromEntries(entries.filter(([, value]) => value !== null));
    }
    Object.assign(spec, body.spec);
  }
}
