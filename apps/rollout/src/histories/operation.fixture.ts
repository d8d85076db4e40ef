import fc from 'fast-check';
import { BACKUPS, group, specOf } from '../spec.fixture';
import { World } from '../world.fixture';
import { viewNodes } from '../world/kubernetes.fixture';
import { brokenInvariants } from './invariants.fixture';

const FAULTY = 13;

export const shape = fc.record({
  members: fc.constantFrom(1, 3, 3, 3, 5),
  workers: fc.constantFrom(null, 0, 1, 2, 3),
  apiServers: fc.constantFrom(0, 0, 1),
  maxPods: fc.constantFrom(110, 110, 50),
  cpus: fc.constantFrom(2, 4),
  upgraded: fc.constantFrom(false, false, true),
  backups: fc.boolean(),
  rollingUpdate: fc.constantFrom({}, { maxSurge: 0 }, { maxSurge: 2 }, { maxSurge: '50%', maxUnavailable: 1 }),
});

const documentOf = ({ members, workers, apiServers, maxPods, cpus, upgraded, backups, rollingUpdate }, withEvents) =>
  specOf({
    members,
    workers,
    worker: { cpus },
    groups: [group('api', 'APIServer', apiServers)],
    cluster: {
      kubernetesVersion: upgraded ? 'v1.34.3' : 'v1.33.4',
      kubelet: { maxPods },
      rollingUpdate,
      repair: { after: '30s' },
      etcdClusters: [
        { name: 'main', ...(backups ? { backups: BACKUPS } : {}) },
        ...(withEvents ? [{ name: 'events' }] : []),
      ],
    },
  });

export function edit(world, size) {
  const { kubernetesVersion, etcdClusters } = world.document.cluster.spec;
  const upgraded = size.upgraded || kubernetesVersion === 'v1.34.3';
  world.apply(documentOf({ ...size, upgraded }, etcdClusters.length > 1));
}

/** These may cost etcd its quorum. Nothing else may, unless a restore was ordered. */
const DEATHS = {
  kill: (world, machine, _late, pick) => world.kill(machine.name, { noticed: pick % 2 === 0 }),
  deleteVm: (world, machine, _late, pick) => pick % 2 === 0 && world.deleteVm(machine.name),
};

const EVENTS = {
  ...DEATHS,
  crash: (world) => world.pass({ crash: true }),
  loseReport: (world, machine) => world.work(machine),
  loseReply: (world, machine) => world.receive(machine.name, world.work(machine)),
  sendLate: (world, machine, late) => late.push([machine.name, world.work(machine)]),
  arrive: (world, _machine, late, pick) => late.length > 0 && world.receive(...late[pick % late.length]),
  round: (world) => world.round(),
  roundWithout: (world, machine) => world.round((other) => other.name === machine.name),
  blink: (world) => {
    world.apiReachable = false;
    world.round().apiReachable = true;
  },
  forgetReports: (world) => world.reports.clear(),
  sleep: (world) => (world.nowMs += 200_000),
  wait: (world) => world.wait(50_000),
  revive: (world) => world.revive(),
  edit: (world, _machine, _late, pick, size) => edit(world, pick % 3 === 0 ? { ...size, maxPods: FAULTY } : size),
  replace: (world, machine) => world.replace(machine.name),
  operate: (world, _machine, _late, pick) => {
    const orders = [world.pause, world.resume, world.resume, world.restore, () => world.order({ restore: undefined })];
    if (pick % 7 < orders.length) orders[pick % 7]();
    else world.storeWorks = !world.storeWorks;
  },
};

const event = fc.tuple(fc.constantFrom(...Object.keys(EVENTS), 'wait', ...Array(9).fill('round')), fc.nat(99), shape);
export const history = fc.array(event, { maxLength: 50, size: 'max' });

export function live(world, events) {
  const late = [];
  for (const [name, pick, size] of events) {
    const happen = () => EVENTS[name](world, world.machines[pick % world.machines.length], late, pick, size);
    if (name in DEATHS) happen();
    else keepingQuorum(world, happen);
  }
}

function keepingQuorum(world, happen) {
  const { era } = world.plan;
  const had = [...world.etcd.keys()].filter((cluster) => world.hasQuorum(world.etcd.get(cluster)));
  const isClearing = world.plan.restore?.stage === 'Clearing';
  happen();
  const lost = had.filter((cluster) => !world.hasQuorum(world.etcd.get(cluster)));
  if (lost.length > 0 && era === world.plan.era && !isClearing) throw new Error(`Slipway cost ${lost} its quorum`);
}

/** A Ready cluster with a pod on each Node. From here on, each plan is checked as it is stored. */
export function running(size, withEvents) {
  const world = new World(documentOf({ ...size, upgraded: false }, withEvents));
  world.everPlanned = new Map();
  calm(world);
  for (const { name } of world.machines) world.pods.set(name, [{ namespace: 'default', name, createdAt: world.now }]);
  world.isFaulty = (document) => document.cluster.spec.kubelet.maxPods === FAULTY;
  const pass = world.pass.bind(world);
  world.pass = ({ crash = false } = {}) => {
    const [before, sawNodes] = [world.plan, viewNodes(world).seen];
    pass({ crash: true });
    for (const machine of world.machines) world.everPlanned.set(machine.name, machine);
    const faults = brokenInvariants(world, before, sawNodes);
    if (faults.length > 0) throw new Error(`broken: ${faults.join('; ')}\n${describe(world)}`);
    return crash ? world : world.act();
  };
  return world;
}

/** An operator who does what a trouble's fix says, and nothing else. */
function followAdvice(world) {
  const codes = world.plan.conditions.map(({ trouble }) => trouble?.code);
  const { restore, etcd } = world.plan;
  // A founder that died in a restore shows no trouble of its own, and is answered by ordering the restore again.
  const founder = restore && restore.stage !== 'Done' && restore.founder;
  const hasQuorum = [...world.etcd.values()].every((list) => world.hasQuorum(list));
  if (founder && world.dead.has(founder) && (restore.stage === 'Fetching' || etcd.founder === founder)) world.restore();
  else if (codes.includes('EtcdNoQuorum') && !hasQuorum) world.restore();
  else if (codes.includes('TooManyDown')) {
    for (const { name, downSince, replace } of world.machines)
      if (downSince && replace !== 'requested') world.replace(name);
  }
}

/** Time passes faster while nothing moves. */
export function calm(world) {
  world.round();
  for (let round = 0; round < 400 && !isSettled(world); round++) {
    const before = JSON.stringify(world.plan);
    keepingQuorum(world, () => world.round());
    if (JSON.stringify(world.plan) !== before) continue;
    followAdvice(world);
    world.nowMs += round < 200 ? 20_000 : 50_000;
  }
  const names = (list) => String(list.map(({ name }) => name).sort());
  const isWhole =
    [...world.etcd.values()].every((list) => names(list) === names(world.of('control-plane'))) &&
    String([...world.nodes.keys()].sort()) === names(world.machines) &&
    [...world.nodes.values()].every(({ spec }) => !spec.unschedulable);
  if (!isSettled(world) || !isWhole) throw new Error(`not settled:\n${describe(world)}`);
}

const isSettled = (world) =>
  world.condition('Ready').status && world.machines.every(({ name }) => !world.dead.has(name));

function describe(world) {
  const { conditions, etcd, machines, restore } = world.plan;
  const line = ({ name, etcdSlot, stage, replace, retirement, detail }) =>
    `${name} ${etcdSlot} ${stage} ${world.dead.has(name) ? 'dead' : 'alive'} ${replace} ${JSON.stringify(retirement)}: ${detail}`;
  return [
    ...conditions.filter(({ status }) => !status).map(({ message }) => message),
    ...machines.map(line),
    JSON.stringify([restore, etcd.steps, ...world.etcd, [...world.nodes.keys()]]),
  ].join('\n');
}
