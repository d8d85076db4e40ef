import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { describe, expect, it } from '@jest/globals';
import { Controller, Module } from '@nestjs/common';
import { buckets, SERVICE_REQUESTS, NODE_REQUESTS, vcenterLogin } from '@slipway/contracts';
import { freePorts, scrape, until } from '@slipway/testbed';
import { useBroker } from '../broker/broker.fixture';
import { Answers, OnChange } from '../messaging/handlers';
import { Messenger } from '../messaging/messenger';
import { Metrics } from '../observability/metrics';
import { NoLeader } from '../state/reading';
import { endProcess } from './end-process';
import { startService } from './start-service';

const nats = useBroker();
const settings = () => ({ ...nats.broker.settingsFor('renderer'), SLIPWAY_LOG_LEVEL: 'silent' });

function renderer(onChange, bucket: any = buckets.specs) {
  @Controller()
  class Events {
    @OnChange(bucket)
    changed(change) {
      return onChange(change);
    }
  }
  @Module({ controllers: [Events] })
  class Service {}
  return startService({ name: 'renderer', module: Service }, settings());
}

async function writeHead() {
  const revision = `sha256:${'0'.repeat(64)}`;
  const head = { name: 'a', generation: 1, revision, createdAt: new Date().toISOString(), state: 'active' };
  return (await nats.state.bucket(buckets.specs).write(randomUUID(), head, undefined)).key;
}

it('gives each write to one replica, also those from before any ran', async () => {
  const written = [await writeHead()];
  const seen = [[], []];
  const replicas = await Promise.all(seen.map((own) => renderer(({ cluster }) => void own.push(cluster))));
  for (let count = 0; count < 40; count++) written.push(await writeHead());
  await until(() => seen.flat().length >= written.length);
  await delay(100);
  await Promise.all(replicas.map((replica) => replica.stop()));

  expect(seen.flat().sort()).toEqual(written.sort());
  expect(seen.map((own) => own.length > 0)).toEqual([true, true]);
});

it('delivers an event again when its handler failed', async () => {
  const seen = [];
  const service = await renderer(({ cluster }) => {
    if (seen.push(cluster) === 1) throw new Error('fault');
  });
  const cluster = await writeHead();
  await until(() => seen.length === 2);
  await service.stop();
  expect(seen).toEqual([cluster, cluster]);
});

it('answers a request that it has taken before it stops', async () => {
  const login = { username: 'user', password: 'secret' };
  let taken = false;
  @Controller()
  class Handlers {}
  const decorators = [
    ...[...SERVICE_REQUESTS, ...NODE_REQUESTS].filter(({ responder }) => responder === 'spec-store').map(Answers),
    ...Object.values(buckets)
      .filter(({ wakes }) => wakes.includes('spec-store'))
      .map(OnChange),
  ];
  for (const [index, decorate] of decorators.entries()) {
    const value = async (body) => {
      if ('key' in body) return undefined;
      taken = true;
      return delay(300, login);
    };
    Object.defineProperty(Handlers.prototype, `handle${index}`, { value });
    decorate(Handlers.prototype, `handle${index}`, { value });
  }
  @Module({ controllers: [Handlers] })
  class Service {}
  const environment = { ...nats.broker.settingsFor('spec-store'), SLIPWAY_LOG_LEVEL: 'silent' };
  const service = await startService({ name: 'spec-store', module: Service }, environment);

  const reply = new Messenger(await nats.connectAs('vsphere-iso')).request(vcenterLogin, { cluster: randomUUID() });
  await until(() => taken);
  await service.stop();
  expect(await reply).toEqual(login);
});

it('does not start with handlers that differ from the contracts', async () => {
  await expect(renderer(() => undefined, buckets.plans)).rejects.toThrow('do not let renderer handle plans');
  @Module({})
  class Empty {}
  await expect(startService({ name: 'renderer', module: Empty }, settings())).rejects.toThrow('no handler for specs');
});

it('names the settings that are missing', async () => {
  await expect(startService({ name: 'renderer', module: Object }, {})).rejects.toThrow(
    'SLIPWAY_NATS_URL is not set; SLIPWAY_NATS_CREDS_FILE is not set',
  );
});

it.each(['', 'tls://a.test:4222,', 'tls://a.test:port', 'tls://'])(
  'names the setting for the servers %j',
  async (url) => {
    const started = startService({ name: 'renderer', module: Object }, { ...settings(), SLIPWAY_NATS_URL: url });
    await expect(started).rejects.toThrow('SLIPWAY_NATS_URL is wrong (give tls://HOST:PORT');
  },
);

describe('a start that may wait', () => {
  /** Each try meets the next of the faults, after NATS was found well. */
  function startThrough(faults, more = {}) {
    const seen = [];
    @Controller()
    class Events {
      constructor(metrics: Metrics) {
        metrics.gauge('slipway_own', 'Added at each try.').set(faults.length);
      }
      onModuleInit = () => faults.shift()?.();
      @OnChange(buckets.specs)
      changed({ cluster }) {
        seen.push(cluster);
      }
    }
    @Module({ controllers: [Events] })
    class Service {}
    const environment = { ...settings(), SLIPWAY_WAIT_FOR_NATS: 'true', ...more };
    return { seen, started: startService({ name: 'renderer', module: Service }, environment) };
  }

  it('goes on by itself through what passes, and then works', async () => {
    const [[port], { services }] = [await freePorts(1), await nats.connectAs('admin')];
    const manager = await services.jetstreamManager();
    const { config } = await manager.consumers.info('KV_specs', 'renderer');
    const faults = [
      // The 503 that a stream with no leader gives.
      () => services.request('nobody.answers'),
      () => Promise.reject(new Error('cannot list', { cause: new NoLeader('KV_specs') })),
      // This one fails the try later, as it subscribes.
      () => manager.consumers.delete('KV_specs', 'renderer'),
      () => manager.consumers.add('KV_specs', config),
    ];
    const { seen, started } = startThrough(faults, { SLIPWAY_HEALTH_PORT: String(port) });
    const service = await started;
    const cluster = await writeHead();
    await until(() => seen.includes(cluster));
    const { values } = await scrape(port).finally(() => service.stop());
    expect(seen).toContain(cluster);
    expect(['slipway_own', 'slipway_ready'].map((name) => values(name))).toEqual([[1], [1]]);
    expect(values('slipway_metrics_fresh')).toEqual([1, 1]);
  });

  it('still ends at a fault that will not pass', async () => {
    await expect(startThrough([() => Promise.reject(new Error('wrong key'))]).started).rejects.toThrow('wrong key');
  });
});

it.each([
  ['', 60_000, 'SIGTERM'],
  ["trap '' TERM;", 50, 'SIGKILL'],
])('kills only a process that does not end when asked: %j', async (trap, patienceMs, signal) => {
  const child = spawn('sh', ['-c', `${trap} echo up; exec sleep 60`]);
  await once(child.stdout, 'data');
  await endProcess(child, once(child, 'exit').then(), patienceMs);
  expect(child.signalCode).toBe(signal);
});
