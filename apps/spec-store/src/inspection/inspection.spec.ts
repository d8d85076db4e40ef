import { createInterface } from 'node:readline';
import { describe, expect, it } from '@jest/globals';
import { answerSubject, buckets, enrolmentToken, questionSubject } from '@slipway/contracts';
import { createLog, EventLog } from '@slipway/runtime';
import { specOf, useInstallation } from '../spec-store.fixture';
import { REMOVED } from '../redaction/redaction';

const store = useInstallation();
const at = new Date().toISOString();

async function open(path, token?) {
  const response = await store.open('GET', `/v1/${path}`, undefined, token);
  const reader = createInterface({ input: response.on('error', () => undefined) }).on('error', () => undefined);
  const lines = reader[Symbol.asyncIterator]();
  const next = async () => {
    const { value, done } = await lines.next();
    return done ? undefined : value === '' ? next() : JSON.parse(value);
  };
  const rest = async () => {
    const event = await next();
    return event ? [event, ...(await rest())] : [];
  };
  return { next, rest, close: () => void response.destroy() };
}

/** An enrolled agent whose sources hold these texts. It gives one line a page. */
async function agentWith(uid, machine, logs) {
  const { ref, connection } = await store.agent(uid, machine);
  const page = ({ unit, tail, cursor = Math.max(0, logs[unit].length - tail) }) => {
    const lines = logs[unit].slice(+cursor, +cursor + 1).map((text) => ({ at, source: unit, text }));
    return { lines, cursor: String(+cursor + lines.length), more: +cursor + 1 < logs[unit].length };
  };
  connection.subscribe(questionSubject(ref, '*'), {
    callback: (_, message) => {
      const value = message.subject.endsWith('page') ? page(message.json()) : { sources: Object.keys(logs), units: [] };
      message.respond(JSON.stringify({ outcome: 'ok', value }));
    },
  });
  await connection.flush();
  return connection;
}

describe('logs', () => {
  it('come in pages, are followed, and tell when the agent has gone', async () => {
    const logs = { journal: ['a', 'b', 'c'] };
    const agent = await agentWith(await store.planned('logs'), 'one', logs);
    const path = 'clusters/logs/machines/one/logs?tail=2';
    const texts = (...list) => ({ event: 'lines', lines: list.map((text) => ({ text })) });
    const units = { event: 'units', units: ['journal'] };
    expect(await (await open(path)).rest()).toMatchObject([units, texts('b', 'c'), { event: 'end' }]);

    const { next, close } = await open(`${path}&follow=true`);
    expect([await next(), await next()]).toMatchObject([units, texts('b', 'c')]);
    logs.journal.push('d', 'e', 'f');
    expect(await next()).toMatchObject(texts('d', 'e', 'f'));
    await agent.close();
    expect(await next()).toMatchObject({ event: 'trouble', trouble: { code: 'AgentUnreachable' } });
    close();
    const statusOf = async (rest) => (await store.call('GET', `/v1/clusters/logs/machines/${rest}`)).status;
    expect(
      await Promise.all(['one/logs', 'none/logs', 'one/logs?unit=--file', 'one/logs?unit=*'].map(statusOf)),
    ).toEqual([502, 404, 400, 400]);
  });

  it('are followed from before the agent starts until the machine is gone', async () => {
    const uid = await store.planned('early');
    const { next, rest } = await open('clusters/early/machines/one/logs?follow=true');
    expect(await next()).toMatchObject({ event: 'trouble' });
    const agent = await agentWith(uid, 'one', { journal: [] });
    expect([await next(), await next()]).toMatchObject([{ event: 'units' }, { event: 'lines', lines: [] }]);
    await store.changePlan(uid, ({ machines }) => ({ machines: machines.filter(({ name }) => name !== 'one') }));
    await agent.close();
    expect(await rest()).toEqual([{ event: 'deleted' }, { event: 'end' }]);
  });

  it("can be neither asked for nor answered by another machine's agent", async () => {
    const cluster = await store.planned('apart');
    const other = { cluster, machine: 'one' };
    const { connection } = await store.agent(cluster, 'two');
    for (const subject of [questionSubject(other, 'log-page'), answerSubject(other, 'id')]) {
      await expect(connection.request(subject, '{}', { timeout: 2_000 })).rejects.toThrow(/Permissions Violation/);
    }
  });

  it("go into the support bundle without the spec's secrets or private values", async () => {
    await store.call('PUT', '/v1/secrets/vcenter', { username: 'user', password: 'quo"ted pass' });
    const more = `
  hooks:
    - { name: a, manifest: "ExecStart=/bin/true\\nEnvironment=A=from-a-unit 'B=with a space'" }
    - { name: b, execContainer: { image: busybox, command: ['true'], environment: { C: from-a-hook } } }
  fileAssets: [{ name: f, path: /etc/f, mode: '0600', content: "first private line\\nsecond private line" }]
  addons: [{ name: s, content: '{"apiVersion":"v1","kind":"Secret","metadata":{"name":"s","namespace":"a"},"data":{"k":"aW4tYS1zZWNyZXQ="}}' }]`;
    const uid = await store.planned('bundle', specOf('bundle').replace(/^spec:/m, `spec:${more}`));
    const secrets = [
      'quo"ted pass',
      'from-a-unit',
      'with a space',
      'from-a-hook',
      'second private line',
      'in-a-secret',
    ];
    await agentWith(uid, 'one', { journal: secrets.map((secret) => `saw ${secret}.`) });
    await store.changePlan(uid, ({ machines }) => ({
      machines: machines.map((one) => ({ ...one, detail: secrets.join() })),
    }));

    const events = await (await open('clusters/bundle/support-bundle')).rest();
    const file = (path) => events.find((event) => event.path === path);
    expect(file('machines/one/journal.log').text).toBe(`${at} journal: saw ${REMOVED}.\n`.repeat(secrets.length));
    expect(JSON.parse(file('status.json').text).machines[0].detail).toBe(secrets.map(() => REMOVED).join());
    expect(secrets.filter((secret) => events.some(({ text }) => text?.includes(secret)))).toEqual([]);
    expect([file('machines/two').event, events.at(-1).event]).toEqual(['missing', 'end']);
  });
});

it("keeps secrets out of a quoted failure, and its log from a viewer, the fleet's list and the timeline", async () => {
  await store.call('PUT', '/v1/secrets/vcenter', { username: 'user', password: 'vcenter-words' });
  const hook = `{ name: a, execContainer: { image: busybox, command: ['true'], environment: { C: from-a-hook } } }`;
  const uid = await store.planned('quoted', specOf('quoted').replace(/^spec:/m, `spec:\n  hooks: [${hook}]`));
  const message = 'a failed with from-a-hook.\n+ echo vcenter-words\nunknown-secret';
  const trouble = { code: 'HookFailed', message, fix: 'Mend it.' };
  await store.changePlan(uid, ({ machines }) => ({ machines: machines.map((one) => ({ ...one, trouble })) }));
  await new EventLog(store.state.bucket(buckets.addonEvents), createLog('test', 'error')).append(
    uid,
    [{ at, kind: 'addon', level: 'warning', reason: 'R', message }],
    new AbortController().signal,
  );
  const { token } = (await store.call('POST', '/v1/tokens', { role: 'viewer' })).body;
  const status = async (as?) => (await store.call('GET', '/v1/clusters/quoted', undefined, as)).body;
  expect((await status()).machines[0].trouble.message).toBe(
    `a failed with ${REMOVED}.\n+ echo ${REMOVED}\nunknown-secret`,
  );

  const watch = await open('clusters/quoted/watch', token);
  const brief = [
    await status(token),
    await watch.next(),
    (await store.call('GET', '/v1/clusters')).body,
    await (await open('clusters/quoted/events')).rest(),
  ];
  watch.close();
  for (const answer of brief.map((one) => JSON.stringify(one))) {
    expect(answer).toContain(`a failed with ${REMOVED}. (An operator sees more`);
    expect(answer).not.toMatch(/from-a-hook|vcenter-words|unknown-secret/);
  }

  await store.call('PUT', '/v1/secrets/vcenter', { username: 'user', password: 'unknown-secret' });
  expect(JSON.stringify(await status())).not.toContain('unknown-secret');
});

it('pushes the changes of the clusters that a token reaches, with their diagnoses', async () => {
  const [mine, theirs] = [await store.planned('mine'), await store.planned('theirs')];
  const { token } = (await store.call('POST', '/v1/tokens', { clusters: ['mine'] })).body;
  const { next, close } = await open('fleet/watch', token);
  expect(await next()).toMatchObject({
    clusters: [{ name: 'mine', diagnosis: { confidence: 'usual', message: expect.stringMatching(/^master: /) } }],
  });
  const suspicion = { code: 'NeverCalled', message: 'Silent.', fix: 'Look.' };
  for (const uid of [theirs, mine]) {
    await store.changePlan(uid, ({ machines }) => ({ machines: machines.with(2, { ...machines[2], suspicion }) }));
  }
  const diagnosis = { ...suspicion, confidence: 'likely', message: 'two: Silent.' };
  expect(await next()).toMatchObject({ event: 'changes', clusters: [{ uid: mine, diagnosis }], deleted: [] });
  await store.call('DELETE', '/v1/clusters/mine');
  expect(await next()).toMatchObject({ clusters: [{ deleting: true }] });
  await store.state.purgeCluster('spec-store', mine);
  expect(await next()).toEqual({ event: 'changes', clusters: [], deleted: [mine] });
  close();
});

it('merges and follows a timeline, of which the newest part is kept', async () => {
  const uid = await store.planned('told');
  const [rollout, deployer] = [buckets.events, buckets.addonEvents].map(
    (one) => new EventLog(store.state.bucket(one), createLog('test', 'error')),
  );
  const tell = (log, second) =>
    log.append(
      uid,
      [
        {
          at: new Date(second * 1_000).toISOString(),
          kind: 'cluster',
          level: 'info',
          reason: 'R',
          message: `${second}`,
        },
      ],
      new AbortController().signal,
    );
  for (let second = 0; second < 310; second++) await tell(rollout, second);
  await rollout.trim(uid);
  await tell(deployer, 10.5);
  const { next, close } = await open('clusters/told/events?follow=true');
  const { events } = await next();
  expect([events.length, ...events.slice(0, 3).map(({ message }) => message)]).toEqual([301, '10', '10.5', '11']);
  await tell(deployer, 400);
  expect(await next()).toMatchObject({ events: [{ message: '400' }] });
  close();
  const [again, end] = await (await open('clusters/told/events')).rest();
  expect([again.events.slice(0, -1), end]).toEqual([events, { event: 'end' }]);
});

it("takes a distress call only with that machine's key, which enrols nothing", async () => {
  const cluster = await store.planned('distress');
  const { distressKey: key, token } = await store.ask(enrolmentToken, { cluster, machine: 'one' });
  const call = async (given, text) => {
    const body = {
      key: given,
      code: 'DownloadFailed',
      message: btoa(text),
      clock: Math.floor(Date.now() / 1_000) - 900,
    };
    return (await store.call('POST', '/v1/distress', body, null)).status;
  };
  expect([await call(key.replace('.one.', '.two.'), 'a'), await call(token, 'a'), await call('', 'a')]).toEqual([
    403, 403, 403,
  ]);
  expect([await call(key, 'first'), await call(key, 'second')]).toEqual([204, 204]);
  const { machines } = await store.state.bucket(buckets.distress).read(cluster);
  expect(machines).toMatchObject({ one: { message: 'first', clockAheadSeconds: expect.closeTo(-900, -1) } });
  expect((await store.enrol(key, (await store.agent(cluster, 'two')).key)).status).toBe(403);
});
