import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from '@jest/globals';
import { LEASES } from '@slipway/contracts';
import { Settings } from '@slipway/runtime';
import { slowVcenter, until } from '@slipway/testbed';
import { useWorld } from '../world.fixture';
import { allot } from './allot';
import { readLimits } from './limits';
import { Lines, TURNS_IN_A_ROW } from './lines';

const workers = (prefix, count) => Array.from({ length: count }, (_, index) => `worker-${prefix}${index}`);

describe('two replicas', () => {
  const world = useWorld();
  const another = (last) => world.cluster(({ spec }) => (spec.api.virtualIP = `192.0.2.${last}`));

  async function restart(replicas, limits) {
    const settings = Object.entries(limits).map(([name, value]) => [`SLIPWAY_VSPHERE_MAX_${name}`, String(value)]);
    await world.stopReplicas();
    for (let count = 0; count < replicas; count++) await world.startReplica(Object.fromEntries(settings));
    return () => world.startReplica(Object.fromEntries(settings));
  }

  /** Clones run until the test ends them, in order. */
  function holdClones() {
    const ends = [];
    const names = [];
    const slow = slowVcenter({
      runs: ({ method, body }) =>
        method === 'CloneVM_Task'
          ? new Promise((resolve) => [ends.push(resolve), names.push(/<name>([^<]+)/.exec(body)[1])])
          : undefined,
    });
    world.proxy.intercept(slow.interceptor);
    return { ...slow, names, endOne: () => ends.shift()(), reach: (count) => until(() => names.length >= count) };
  }

  it('stay within one limit of tasks together', async () => {
    await restart(2, { TASKS: 4 });
    const slow = slowVcenter({ runs: () => sleep(100) });
    world.proxy.intercept(slow.interceptor);
    const cluster = await world.cluster();
    await cluster.run(...workers('a', 6));
    await cluster.delete();
    expect(slow.most).toMatchObject({ clones: 2, sessions: 2 });
    expect([3, 4]).toContain(slow.most.tasks);
  });

  it('let a small cluster and a delete pass the slow clones of a large one', async () => {
    await restart(2, { TASKS: 4 });
    const [large, small] = [await world.cluster(), await another(11)];
    await large.run('worker-old');
    const clones = holdClones();
    await large.add(...workers('a', 12));
    await clones.reach(2);
    await small.add('worker-small');
    await small.reaches('worker-small', 'provisioning');

    const queued = workers('a', 12).find((name) => !clones.names.includes(name));
    for (const name of ['worker-old', queued]) {
      await large.change(name, { desired: 'absent' });
      await large.reaches(name, 'released');
    }
    await sleep(600);
    clones.endOne();
    await clones.reach(3);
    expect([clones.names[2], clones.most.clones]).toEqual(['worker-small', 2]);
  });

  it('pass waiting work to the one that has room', async () => {
    const addReplica = await restart(1, { WORK: 3 });
    const clones = holdClones();
    await (await world.cluster()).add(...workers('a', 8));
    await clones.reach(2);
    await addReplica();
    await clones.reach(4);
    await sleep(300);
    const cookies = [...clones.running].map(({ cookie }) => cookie).sort();
    expect([cookies.length, cookies[0] === cookies[1], cookies[1] === cookies[2]]).toEqual([4, true, false]);
  });

  it('take turns at a single session', async () => {
    await restart(2, { SESSIONS: 1 });
    const slow = slowVcenter({});
    world.proxy.intercept(slow.interceptor);
    await (await world.cluster()).run(...workers('a', 4));
    expect(world.proxy.calls.filter((method) => method === 'Login').length).toBeGreaterThan(1);
    expect(slow.most.sessions).toBe(1);
  });

  it("get a dead one's share back when its notice expires", async () => {
    await restart(1, { TASKS: 2 });
    const cluster = await world.cluster();
    const held = [{ vcenter: new URL(world.proxy.url).host, kind: 'clone', cluster: 'other' }];
    const board = await world.state.presence('vsphere-iso.turns');
    await board.announce('dead', { limits: { work: 2, clones: 1 }, held, blocked: [] });
    await cluster.add('worker-1');
    await cluster.reaches('worker-1', 'provisioning');
    await sleep(600);
    expect(world.proxy.calls).toEqual([]);
    // As the bucket's age limit would: it leaves no marker.
    await world.state.manager.streams.purge(`KV_${LEASES.name}`, { filter: '$KV.leases.vsphere-iso.turns.dead' });
    await cluster.reaches('worker-1', 'running');
  });
});

describe('allot', () => {
  const limits = { work: 8, clones: 4, tasks: 8, sessions: 1 };
  const claim = (cluster, kind = 'clone', vcenter = 'one') => ({ cluster, kind, vcenter });
  const line = (base, since = 0) => ({ ...base, since, length: 20 });
  const started = (...given) =>
    allot(limits, ...given)
      .start.map(({ cluster }) => cluster)
      .join('');

  it('deals places out among clusters, and leaves those that fall to another replica', () => {
    expect(started([], [line(claim('a')), line(claim('b'), 1)], [])).toBe('abab');
    const other = { limits, held: [], blocked: [{ ...claim('b'), since: 1 }] };
    expect(started([claim('a'), claim('a'), claim('a')], [line(claim('a'))], [other])).toBe('');
  });

  it('keeps room from a vCenter that hangs, and from clones', () => {
    expect(started([], [line(claim('a', 'task'))], [])).toBe('aaaaaa');
    expect(started([], [line(claim('a')), line(claim('b', 'clone', 'two'), 1)], [])).toBe('abababa');
  });
});

it('keeps a cluster at the front for a run of turns, and no longer', () => {
  const lines = new Lines();
  const wait = (cluster) => lines.add({ claim: { vcenter: 'v', kind: 'clone', cluster } });
  for (let count = 0; count < 100; count++) wait('large');
  wait('small');
  const served = Array.from({ length: TURNS_IN_A_ROW + 2 }, () => {
    const [waiter] = lines.list(1)[0].waiters;
    lines.remove(waiter, true);
    return waiter.claim.cluster;
  });
  expect(served).toEqual([...Array(TURNS_IN_A_ROW).fill('large'), 'small', 'large']);
});

it('raises the other defaults with the limit on clones, and names a bad value', () => {
  const read = (environment) => readLimits(new Settings(environment));
  expect(read({})).toEqual({ clones: 8, work: 32, tasks: 64, sessions: 100 });
  expect(read({ SLIPWAY_VSPHERE_MAX_CLONES: '40' })).toMatchObject({ clones: 40, work: 80, tasks: 80 });
  expect(() => read({ SLIPWAY_VSPHERE_MAX_TASKS: '1' })).toThrow('SLIPWAY_VSPHERE_MAX_TASKS');
});
