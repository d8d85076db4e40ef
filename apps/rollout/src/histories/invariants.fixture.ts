import { rollingLimitsOf } from '@slipway/changes';
import { canonicalJson, etcdLayout, parseCidr, rangesOverlap } from '@slipway/cluster-model';
import { freshReport, isSilent } from '../agents/reports';
import { isJoinStep } from '../etcd/members';
import { needsRepair } from '../rolling/survey';
import { viewNodes } from '../world/kubernetes.fixture';

const versionOf = (world, { revision }) => world.revisions.get(revision).cluster.spec.kubernetesVersion;

/** Of the plan that was just stored, before its effects. */
export function brokenInvariants(world, before, sawNodes) {
  const { machines, etcd, era } = world.plan;
  const isRestoring = era !== before.era && world.agents.get(etcd.founder).restoreFetched === world.head.restore.id;
  const ofThisEra = (machine) => machine.role === 'Node' || machine.era === era;
  const was = (machine) => before.machines.find(({ name }) => name === machine.name);
  const live = machines.filter(({ name }) => world.vms.get(name)?.state !== 'released');
  const addresses = live.flatMap(({ address }) => address ?? []);
  const ranges = machines.map(({ podCIDR }) => parseCidr(podCIDR));
  const added = machines.filter((machine) => !was(machine) && ofThisEra(machine));
  const works = (machine) => ofThisEra(machine) && !machine.retirement?.dead && !needsRepair(machine);
  const absent = machines.filter((m) => m.desired === 'absent' && ofThisEra(m));
  const committed = machines.filter((m) => m.retirement?.drainedAt && !was(m)?.retirement?.drainedAt && ofThisEra(m));
  const limited = (list) => world.document.groups.filter(({ metadata }) => list.some((m) => m.group === metadata.name));
  const holdsWantedSlot = ({ etcdSlot }) => etcdLayout(world.document)[0].slots.some(({ name }) => name === etcdSlot);
  const nodeIsReady = ({ name }) => world.nodes.get(name)?.status.conditions[0].status === 'True';
  const saysHealthy = (name, cluster) => freshReport(world, name)?.etcd.some((v) => v.cluster === cluster && v.healthy);

  const invariants = {
    'only a restore changes the founder': etcd.founder === before.etcd.founder || isRestoring,
    'only the founder founds': machines.every(
      (m) => m.name === etcd.founder || m.era !== era || m.etcdStarts.every(({ mode }) => mode === 'join'),
    ),
    'one join and one leave for each etcd cluster':
      new Set(etcd.steps.map((step) => `${step.cluster} ${isJoinStep(step)}`)).size === etcd.steps.length,
    'no address twice': new Set(addresses).size === addresses.length,
    'no pod range twice': ranges.every((a) => ranges.every((b) => a === b || !rangesOverlap(a, b))),
    'no etcd member is destroyed': absent.every(({ name }) =>
      [...world.etcd.values()].flat().every((member) => !member.id.endsWith(name)),
    ),
    'a removal leaves a majority that says it is healthy': etcd.steps.every(({ action, cluster, machine }) => {
      const rest = world.etcd.get(cluster).filter(({ name, learner }) => !learner && name !== machine);
      return action !== 'remove' || rest.filter(({ name }) => saysHealthy(name, cluster)).length > rest.length / 2;
    }),
    'nothing goes unseen':
      world.apiReachable || (committed.length === 0 && absent.every((m) => was(m).desired === 'absent')),
    'no pod is destroyed on a Ready Node': committed.every((m) => !nodeIsReady(m) || !world.pods.get(m.name)?.length),
    'maxUnavailable holds': limited(committed.filter((m) => m.role === 'Node' && nodeIsReady(m))).every(
      (one) =>
        world.of(one.metadata.name).filter((m) => !m.retirement && nodeIsReady(m)).length >=
        one.spec.minSize - rollingLimitsOf(world.document, one).maxUnavailable,
    ),
    'maxSurge holds, but for stand-ins for dead machines and for the first member that stays': limited(added).every(
      (one) => {
        const had = before.machines.filter(({ group }) => group === one.metadata.name).length;
        const most = one.spec.minSize + rollingLimitsOf(world.document, one).maxSurge;
        if (one.spec.role === 'ControlPlane' && machines.filter(holdsWantedSlot).length === 1)
          return added.filter(({ role }) => role === 'ControlPlane').length === 1;
        return (
          world.of(one.metadata.name).filter(works).length <=
          Math.max(most, world.of(one.metadata.name).every(works) ? 0 : had)
        );
      },
    ),
    'no worker is newer than an API server': machines.every(
      (m) =>
        m.role !== 'Node' || machines.every((o) => o.role === 'Node' || versionOf(world, o) >= versionOf(world, m)),
    ),
    'a machine leaves the plan after its VM and its Node': before.machines.every(
      (old) =>
        machines.some(({ name }) => name === old.name) ||
        (world.vms.get(old.name).state === 'released' && !(world.nodes.has(old.name) && ofThisEra(old))),
    ),
    'only a machine that Kubernetes and Slipway have both lost is given up for dead': committed.every(
      (m) => !m.retirement.dead || (!nodeIsReady(m) && isSilent(world, m.name)),
    ),
    'a pause adds and retires nothing': !world.head.paused || added.length + committed.length === 0,
    'only a restore ends a control plane': machines.every(
      (m) => ofThisEra(m) || was(m)?.desired === m.desired || m.etcdStarts.length === 0 || isRestoring,
    ),
    // It is news when the new plan drops the only API server that answered.
    'a second pass with no news changes nothing':
      world.nowMs % 7 !== 0 ||
      isRestoring ||
      viewNodes(world).seen !== sawNodes ||
      canonicalJson(world.decide().plan) === canonicalJson(world.plan),
  };
  return Object.keys(invariants).filter((name) => !invariants[name]);
}
