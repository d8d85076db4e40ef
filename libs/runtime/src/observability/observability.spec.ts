import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { afterEach, beforeEach, describe, expect, it, jest } from '@jest/globals';
import { Controller, Module } from '@nestjs/common';
import { addonDryRun, buckets } from '@slipway/contracts';
import { freePorts, scrape, until } from '@slipway/testbed';
import fc from 'fast-check';
import { useBroker } from '../broker/broker.fixture';
import { answer } from '../messaging/answer';
import { OnChange } from '../messaging/handlers';
import { Reconcilers } from '../reconcile/reconcilers';
import { asNestLogger, createLog, Log } from '../service/log';
import { startService } from '../service/start-service';
import { State } from '../state/state';
import { describeError } from './describe-error';
import { Health } from './health';
import { Metrics } from './metrics';
import { Mirror } from '../state/mirror';

const nats = useBroker();
const heads = () => nats.state.bucket(buckets.specs);
const head = { revision: `sha256:${'0'.repeat(64)}`, createdAt: new Date().toISOString(), state: 'active' };
const writeHead = async (name, generation = 1, cluster = randomUUID()) =>
  (await heads().modify(cluster, () => ({ ...head, name, generation }))).key;

let lines, running;
beforeEach(() => {
  [lines, running] = [[], []];
  jest.spyOn(process.stdout, 'write').mockImplementation((line: any) => lines.push(JSON.parse(line)) > 0);
});
afterEach(async () => {
  await Promise.all(running.map((service) => service.stop()));
  jest.restoreAllMocks();
  for (const cluster of await heads().keys()) await heads().purge(cluster);
});

function gate() {
  let open;
  return Object.assign(new Promise((resolve) => (open = resolve)), { open });
}

function start(port, { pass = async () => undefined, hooks = {}, settings = {} }: any = {}) {
  @Controller()
  class Events {
    loop;
    constructor(reconcilers: Reconcilers, state: State, log: Log) {
      this.loop = reconcilers.create({ name: 'test', keys: async () => [], pass: (key) => pass(key, state, log) });
    }
    @OnChange(buckets.specs)
    changed({ cluster }) {
      return this.loop.request(cluster);
    }
  }
  @Module({ controllers: [Events], providers: [{ provide: 'hooks', useValue: hooks }] })
  class Service {}
  const environment = { ...nats.broker.settingsFor('renderer'), SLIPWAY_HEALTH_PORT: String(port), ...settings };
  return startService({ name: 'renderer', module: Service }, environment);
}

async function probe(port, path, method = 'GET') {
  const response = await fetch(`http://127.0.0.1:${port}${path}`, { method });
  return `${response.status} ${(await response.text()).trim()}`;
}

describe('health', () => {
  it('is alive from before the start until after the stop, and ready only between', async () => {
    const [[port], entered, started, stopped] = [await freePorts(1), gate(), gate(), gate()];
    const onModuleInit = () => (entered.open(), started);
    const starting = start(port, { hooks: { onModuleInit, onModuleDestroy: () => stopped } });
    const both = () => Promise.all([probe(port, '/livez'), probe(port, '/readyz?verbose')]);
    await entered;
    expect(await both()).toEqual(['200 ok', '503 starting']);
    started.open();
    const service = await starting;
    expect(await both()).toEqual(['200 ok', '200 ok']);
    expect([await probe(port, '/'), await probe(port, '/livez', 'POST')].join()).toMatch(/^404.*405/);
    const stopping = service.stop();
    expect(await both()).toEqual(['200 ok', '503 stopping']);
    stopped.open();
    await stopping;
    await expect(probe(port, '/livez')).rejects.toThrow();
  });

  it('stays alive and answers scrapes while NATS is frozen', async () => {
    const [port] = await freePorts(1);
    running.push(await start(port));
    process.kill(nats.broker.pid, 'SIGSTOP');
    const asked = Promise.all([probe(port, '/livez'), probe(port, '/readyz'), scrape(port)]);
    const [live, ready, { values }] = await asked.finally(() => process.kill(nats.broker.pid, 'SIGCONT'));
    expect([live, ready]).toEqual(['200 ok', '503 not connected to NATS']);
    expect([...values('slipway_nats_connected'), ...values('slipway_ready')]).toEqual([0, 0]);
    expect(values('slipway_metrics_fresh', { source: 'events' })).toEqual([0]);
    await until(async () => (await scrape(port)).values('slipway_ready')[0] === 1);
  });

  it('refuses a port that is wrong or taken, and frees its own when it cannot start', async () => {
    const [port] = await freePorts(1);
    for (const wrong of ['0', '65536', 'http', '0x50']) await expect(start(wrong)).rejects.toThrow('PORT is wrong');
    await expect(start(port, { settings: { SLIPWAY_HEALTH_HOST: '' } })).rejects.toThrow('HOST is wrong');
    const onModuleInit = () => Promise.reject(new Error('no start'));
    await expect(start(port, { hooks: { onModuleInit } })).rejects.toThrow('no start');
    running.push(await start(port));
    await expect(start(port)).rejects.toThrow(`on port ${port} of 127.0.0.1. Change SLIPWAY_HEALTH_PORT`);
  });
});

describe('metrics', () => {
  it('show the backlog, the passes and their errors', async () => {
    const [[port], held] = [await freePorts(1), gate()];
    let passes = 0;
    const pass = async () => {
      const isFirst = ++passes === 1;
      await held;
      if (isFirst) throw new Error('fault');
    };
    running.push(await start(port, { pass }));
    const figures = async () => {
      const { values } = await scrape(port);
      const keys = ['running', 'waiting'].flatMap((state) => values('slipway_backlog_keys', { loop: 'test', state }));
      const done = ['errors_total', 'duration_seconds_count'].flatMap((name) => values(`slipway_reconcile_${name}`));
      return [...values('slipway_backlog_events', { component: 'renderer', bucket: 'specs' }), ...keys, ...done].join();
    };
    expect(await figures()).toBe('0,0,0,0,0');
    const [cluster] = [await writeHead('a'), await writeHead('b')];
    await until(() => passes === 2);
    expect(await figures()).toBe('2,2,0,0,0');
    await writeHead('a', 2, cluster);
    await until(async () => /^[23],2,1,0,0$/.test(await figures()));
    held.open();
    await until(async () => /^0,0,0,1,[34]$/.test(await figures()));
  });

  it('read only the records that changed, and try again those that failed', async () => {
    const [read, broken] = [[], new Set()];
    const mirror = new Mirror<any, number>(heads(), ({ name, generation }) => {
      read.push(name);
      if (broken.has(name)) throw new Error('fault');
      return generation;
    });
    const refresh = async () => [(await mirror.refresh()).length, read.splice(0).sort().join()];
    const [a, b, c] = [await writeHead('a'), await writeHead('b'), await writeHead('c')];
    expect(await refresh()).toEqual([0, 'a,b,c']);
    expect(await refresh()).toEqual([0, '']);

    for (const generation of [2, 3]) await writeHead('a', generation, a);
    await writeHead('b', 2, b);
    await writeHead('c', 2, c);
    await heads().purge(c);
    broken.add('b');
    expect(await refresh()).toEqual([1, 'a,b']);
    expect(Object.fromEntries(mirror.summaries)).toEqual({ [a]: 3, [b]: 1 });
    broken.clear();
    expect(await refresh()).toEqual([0, 'b']);
    expect(mirror.summaries.get(b)).toBe(2);
  });
});

describe('logs', () => {
  it("carry each pass's own cluster and generation", async () => {
    const clusters = { a: await writeHead('a', 3), b: await writeHead('b', 7) };
    const failed = new Set();
    const pass = async (key, state, log) => {
      for (const cluster of Object.values(clusters)) await state.bucket(buckets.specs).read(cluster);
      await delay(20);
      log.info({}, 'deep');
      if (failed.size < failed.add(key).size) throw new Error('fault');
    };
    running.push(await start('', { pass }));
    await until(() => lines.filter(({ msg }) => msg === 'deep').length === 4);
    const seen = lines.map(({ cluster, clusterName, generation, loop }) => [clusterName, cluster, generation, loop]);
    const thrice = (line) => [line, line, line];
    expect(seen.sort()).toEqual([...thrice(['a', clusters.a, 3, 'test']), ...thrice(['b', clusters.b, 7, 'test'])]);
    running[0].log.info({}, 'outside');
    expect(lines.at(-1)).not.toHaveProperty('cluster');
  });

  it('name the cluster of a request that failed before it read anything', async () => {
    const cluster = await writeHead('asked', 4);
    const log = createLog('test', 'info');
    const metrics = new Metrics('addon-deployer', new Health(), log);
    const readHead = jest.fn((uid) => heads().read(uid));
    const request: any = { ...addonDryRun, request: { parse: (body) => body }, reply: { parse: () => 'fine' } };
    const message: any = { subject: 's', reply: 'inbox.spec-store.1', json: () => ({ cluster }), respond: () => true };
    await answer(request, message, async () => undefined, { log, metrics, readHead });
    expect(readHead).not.toHaveBeenCalled();
    await answer(request, message, () => Promise.reject(new Error('fault')), { log, metrics, readHead });
    expect(readHead).toHaveBeenCalledWith(cluster);
    expect(lines).toMatchObject([{ msg: 'request failed', cluster, clusterName: 'asked', generation: 4 }]);
    const { values } = await metrics.requests.get();
    expect(values.map(({ labels, value }) => `${labels.outcome} ${value}`)).toEqual(['ok 1', 'failed 1']);
  });

  it("take nothing from an error's properties, however it is wrapped", () => {
    const log = createLog('test', 'info');
    const cargo = { headers: { authorization: 'Bearer hunter2' }, body: 'hunter2', toString: () => 'hunter2' };
    const names = fc.oneof(fc.constantFrom('config', 'request', 'code', 'cause', 'errors', 'message'), fc.string());
    const wraps = fc.constantFrom(
      (error) => error,
      (cause) => new Error('outer', { cause }),
      (error) => new AggregateError([error, cargo], 'all'),
      (error) => Object.assign(error, { toJSON: () => cargo }),
      (error) => ({ ...error }),
    );
    const check = fc.property(names, fc.constantFrom<any>(cargo, [cargo]), fc.array(wraps), (name, value, layers) => {
      const error = layers.reduce((inner, wrap) => wrap(inner), Object.assign(new Error('inner'), { [name]: value }));
      log.error({ err: error }, 'failed');
      if (error instanceof Error) log.error({ other: error }, 'failed');
      if (error instanceof Error) asNestLogger(log).error(error);
      expect(JSON.stringify(lines.splice(0))).toMatch(/^(?!.*hunter2).*"err":/);
    });
    fc.assert(check, { seed: 1 });
  });

  it('keep the causes, code and frames, but not what a message quotes', () => {
    const cause = Object.assign(new Error('HTTP-Code: 422\nBody: hunter2\nHeaders: {}'), { code: 422 });
    const error = new TypeError('cannot connect to tls://me:hunter2@nats.test:4222', { cause });
    cause.cause = error;
    const described = describeError(error);
    expect(described).toEqual({
      type: 'TypeError',
      message: 'cannot connect to tls://***@nats.test:4222: HTTP-Code: 422',
      code: 422,
      stack: expect.stringMatching(/observability\.spec\.ts.*caused by: HTTP-Code/s),
    });
    expect(described.stack).not.toContain('hunter2');
    return expect(Promise.resolve('hunter2').then(JSON.parse).catch(describeError)).resolves.toMatchObject({
      message: 'the text is not valid JSON',
    });
  });
});
