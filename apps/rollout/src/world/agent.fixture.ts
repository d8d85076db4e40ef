import { digestOf } from '@slipway/cluster-model';
import { changeMembers, dropDoneSteps, hasQuorum, isVoter, startMember } from './etcd.fixture';
import { registerNode } from './kubernetes.fixture';

export const IDLE_REPORT = {
  agentVersion: '1',
  bootId: 'boot',
  staged: false,
  started: false,
  cloudInitDisabled: false,
  apiServerReady: false,
  etcd: [],
};

/** The agent acts on the assignment that it last heard, which may be old, and says what it then sees. */
export function work(world, machine) {
  const { name, role } = machine;
  const vm = world.vms.get(name);
  if (vm?.state !== 'running' || world.dead.has(name)) return undefined;
  if (!world.enrolments.has(name)) {
    const calledFrom = vm.nics[0].address ?? `198.51.100.${20 + world.enrolments.size}`;
    world.enrolments.set(name, { publicKey: 'key', calledFrom, enrolledAt: world.now });
  }
  const agent = world.agents.get(name) ?? { staged: false };
  world.agents.set(name, agent);
  const { assignment } = agent;
  if (!assignment) return IDLE_REPORT;
  if (!agent.staged) {
    agent.staged = true;
    return { ...IDLE_REPORT, staged: true };
  }
  if (world.isFaulty(world.revisions.get(machine.revision))) return { ...IDLE_REPORT, staged: true };
  if (assignment.restore && world.storeWorks) agent.restoreFetched = assignment.restore;
  for (const start of assignment.etcdStarts) startMember(world, name, start);
  dropDoneSteps(world);
  for (const step of agent.pending) if (isVoter(world, name, step.cluster)) changeMembers(world, name, step);
  dropDoneSteps(world);

  const etcd = assignment.etcdStarts.map(({ cluster }) => {
    const members = world.etcd.get(cluster).map((member) => ({ ...member }));
    const healthy = isVoter(world, name, cluster);
    const removed = assignment.etcdSteps
      .filter((step) => step.cluster === cluster && step.action === 'remove' && !agent.pending.includes(step))
      .map((step) => step.machine);
    const leader = hasQuorum(world, members) ? world.leaders.get(cluster) : '0';
    return { cluster, clusterId: `id-${cluster}`, healthy, members: healthy ? members : [], leader, removed };
  });
  const started = role !== 'ControlPlane' || etcd.filter(({ healthy }) => healthy).length === world.etcdClusters;
  if (started && world.etcd.size === world.etcdClusters) registerNode(world, assignment);
  const appliedAssignment = digestOf(assignment);
  const apiServerReady = started && role !== 'Node' && world.etcd.size > 0 && !assignment.standDown;
  return {
    ...IDLE_REPORT,
    staged: true,
    started,
    cloudInitDisabled: started,
    apiServerReady,
    etcd,
    appliedAssignment,
    restoreFetched: agent.restoreFetched,
    backups: assignment.backups && isVoter(world, name, 'main') ? backUp(world, agent.backupsWanted) : undefined,
  };
}

function backUp(world, wanted = []) {
  const failure = {
    code: 'StoreUnreachable',
    message: 'The store does not answer.',
    fix: 'Start it.',
    name: wanted[0],
  };
  if (!world.storeWorks) return { taken: [], failure };
  for (const name of wanted) world.backups.add(name);
  return { taken: wanted, latest: wanted[0] && { name: wanted[0], takenAt: world.now } };
}
