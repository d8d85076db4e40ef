import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { run } from '@slipway/testbed';
import fc from 'fast-check';
import { inShell, scratch, slipway } from '../cli.fixture';
import { after, FULL, machine, OTHER_UID, SINCE, status, UID } from '../progress/status.fixture';
import { cutAfter, json, lines, NOT_FOUND, standIn } from '../server/stand-in.fixture';
import { onTerminal } from '../terminal/pty.fixture';
import { ReplayFilter } from './replay-filter';
import { staysInside } from './tarball';

const END = { event: 'end' };
const at = (seconds) => new Date(after(seconds)).toISOString();
const objectsIn = (text) =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

async function against(answers, command, options = {}) {
  const { env, requests } = await standIn(answers);
  return { ...(await slipway(command.split(' '), { env, ...options })), requests };
}

describe('logs', () => {
  const UNITS = { event: 'units', units: ['kubelet', 'etcd'] };
  const line = (seconds, text, source = 'kubelet') => ({ at: at(seconds), source, text });
  const batch = (...some) => ({ event: 'lines', lines: some });

  it('prints time, source and text, and nothing that a terminal would obey', async () => {
    const answer = lines(UNITS, { event: 'newer' }, batch(line(0, '  a\x1b[2J\r\nb', 'x\ny')), END);
    expect(await against([answer], 'logs first w1 -u a\\x2db@1 --tail 7')).toEqual({
      status: 0,
      stdout: `${SINCE} x y:   a\n${SINCE} x y: b\n`,
      stderr: '',
      requests: ['GET /v1/clusters/first/machines/w1/logs?tail=7&follow=false&unit=a%5Cx2db%401'],
    });
  });

  it.each([
    ['a trouble', lines(UNITS, { event: 'trouble', trouble: FULL }, END), '', 1, 'is full. Free some space.'],
    ['no end', lines(UNITS, batch()), '', 1, 'was cut short'],
    ['a unit without lines', lines(UNITS, batch(), END), ' -u kublet', 0, /no lines of kublet.*kubelet, etcd/],
    ['an unknown machine', NOT_FOUND, ' -f', 1, 'no such thing'],
    ['a tail that is too long', NOT_FOUND, ' --tail 10001', 2, '0 to 10000'],
    ['a pattern', NOT_FOUND, ' -u kube*', 2, 'no pattern'],
  ])('tells of %s', async (_, answer, flags, code, words) => {
    const result = await against([answer], `logs first w1${flags}`);
    expect(result).toMatchObject({ status: code, stdout: '', stderr: expect.stringMatching(words) });
  });

  it('follows through a trouble and a lost connection, until the machine is gone', async () => {
    const [old, a, b] = [line(0, 'before the tail'), line(1, 'a\x9b'), line(2, 'b')];
    const answers = [
      cutAfter(UNITS, batch(a), { event: 'trouble', trouble: FULL }),
      lines(UNITS, batch(old, a, a, b)),
      NOT_FOUND,
    ];
    const result = await against(answers, 'logs first w1 -f --tail 1 -o json');
    expect(objectsIn(result.stdout)).toEqual([a, a, b]);
    expect(result).toMatchObject({ status: 0, stderr: expect.stringMatching(/is full.*Connected again.*is gone/s) });
  });

  it.each([
    [499, false],
    [500, true],
  ])('says after an outage with %d new lines that some may be missing: %s', async (amount, says) => {
    const news = Array.from({ length: amount }, (_, n) => line(2, `${n}`));
    const answers = [
      cutAfter(UNITS, batch(line(1, 'a'))),
      lines(UNITS, batch(...news), batch(line(3, 'b')), { event: 'deleted' }),
    ];
    const { stderr, status } = await against(answers, 'logs first w1 -f');
    expect([status, stderr.includes('Lines may be missing')]).toEqual([0, says]);
  });

  it('ends quietly when its reader leaves', async () => {
    const endless = (response) => {
      const timer = setInterval(() => response.write(`${JSON.stringify(batch(line(0, 'a')))}\n`), 10);
      response.on('close', () => clearInterval(timer));
    };
    const { env } = await standIn([endless]);
    const result = await inShell('set -o pipefail; "$@" | head -1', ['logs', 'first', 'w1', '-f'], { env });
    expect(result).toEqual({ status: 0, stdout: `${SINCE} kubelet: a\n`, stderr: '' });
  });

  it('neither repeats nor loses a line, wherever connections end', () => {
    const steps = fc.array(fc.record({ seconds: fc.nat(1), text: fc.constantFrom('a', 'b'), cut: fc.boolean() }));
    const property = fc.property(steps, fc.integer({ min: 1, max: 5 }), (later, tail) => {
      const log = [0, 1, 2, 3].map((seconds) => line(seconds, 'a'));
      const filter = new ReplayFilter(tail, 500);
      const printed = filter.pass(log.slice(-tail));
      let now = 3;
      for (const { seconds, text, cut } of later) {
        log.push(line((now += seconds), text));
        if (cut) filter.expectReplay();
        printed.push(...filter.pass(cut ? log : log.slice(-1)));
      }
      expect(printed).toEqual(log.slice(Math.max(0, 4 - tail)));
    });
    fc.assert(property, { seed: 1 });
  });

  it("knows cloud-init's lines under a new time, and keeps lines after a clock is set back", () => {
    const filter = new ReplayFilter(1, 500);
    filter.pass([line(5, 'a', 'cloud-init')]);
    filter.expectReplay();
    const news = [line(6, 'b', 'cloud-init'), line(0, 'c')];
    expect(filter.pass([line(6, 'a', 'cloud-init'), ...news])).toEqual(news);
  });
});

describe('events', () => {
  const event = (id) => ({ id, at: SINCE, kind: 'machine', name: 'w1', level: 'info', reason: 'Made', message: id });
  const batch = (...ids) => ({ event: 'events', events: ids.map(event) });

  it('prints what is kept and ends, in a pipe', async () => {
    expect(await against([lines(batch('a\nb'), END)], 'events first')).toMatchObject({
      status: 0,
      stdout:
        'TIME                   LEVEL     OBJECT       REASON   MESSAGE\n' +
        '2026-01-01T00:00:00Z   info      machine/w1   Made     a b\n',
      requests: ['GET /v1/clusters/first/events?follow=false'],
    });
    expect(await against([lines(batch('a'))], 'events first')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('cut short'),
    });
  });

  it('follows without repeats, and not into another cluster of that name', async () => {
    const same = json(status());
    const answers = [same, cutAfter(batch('a')), same, lines(batch('a', 'b')), json(status({ uid: OTHER_UID }))];
    const result = await against(answers, 'events first -w -o json');
    expect(objectsIn(result.stdout)).toEqual([event('a'), event('b')]);
    expect(result).toMatchObject({ status: 0, stderr: expect.stringContaining('has been deleted') });
  });

  it.each([
    [[], [json(status()), lines(batch('a'), { event: 'deleted' })], true],
    [['--no-follow'], [lines(batch('a'), END)], false],
  ])('on a terminal, with %j', async (flags, answers, follows) => {
    const { env, requests } = await standIn(answers);
    expect((await onTerminal(['events', 'first', ...flags], env)).status).toBe(0);
    expect(requests.at(-1)).toBe(`GET /v1/clusters/first/events?follow=${follows}`);
  });
});

describe('support-bundle', () => {
  const file = (path, text = 'é\n') => ({ event: 'file', path, text });
  const missing = { path: 'machines/w2', reason: 'Its agent does not answer.' };

  it('writes a private archive that tar unpacks into one folder', async () => {
    const cwd = scratch();
    const [path, text] = [`machines/${'w'.repeat(120)}/journal.log`, 'é\n'.repeat(500_000)];
    const answer = lines(file(path, text), file('empty', ''), { event: 'missing', ...missing }, END);
    const { stdout, stderr } = await against([answer], 'support-bundle first -o json', { cwd });
    const { file: name, ...index } = JSON.parse(stdout);
    expect(stderr).toMatch(/Missing machines\/w2: Its agent.*read the bundle before you share it/s);
    expect(statSync(join(cwd, name)).mode & 0o777).toBe(0o600);

    await run('tar', ['-xzf', name], { cwd });
    const folder = name.replace('.tar.gz', '');
    expect(readdirSync(cwd)).toEqual([folder, name]);
    expect(readFileSync(join(cwd, folder, path), 'utf8')).toBe(text);
    expect(JSON.parse(readFileSync(join(cwd, folder, 'bundle-index.json'), 'utf8'))).toEqual(index);
    expect(index).toMatchObject({
      files: [path, 'empty'],
      missing: [missing],
      cliVersion: expect.stringMatching(/^\d/),
    });
  });

  it.each([
    ['a stream without its end', lines(file('a')), 'cut short'],
    ['a path that leaves the folder', lines(file('a/../../b'), END), 'would leave'],
  ])('writes nothing after %s', async (_, answer, words) => {
    const cwd = scratch();
    const result = await against([answer], 'support-bundle first', { cwd });
    expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining(words) });
    expect(readdirSync(cwd)).toEqual([]);
  });

  it('keeps a file that appears meanwhile, and one that was there', async () => {
    const cwd = scratch();
    const answer = (response) => {
      writeFileSync(join(cwd, 'out'), 'mine');
      lines(file('a'), END)(response);
    };
    for (const asked of [1, 0]) {
      const result = await against([answer], 'support-bundle first --out out', { cwd });
      expect([result.status, result.requests.length]).toEqual([1, asked]);
      expect([readdirSync(cwd), readFileSync(join(cwd, 'out'), 'utf8')]).toEqual([['out'], 'mine']);
    }
  });

  it.each(['', '/a', '..', 'a/..', './a', 'a//b', 'a/', '..\\a', 'a\0'])('refuses the path %j', (path) => {
    expect(staysInside(path)).toBe(false);
  });
});

describe('get', () => {
  const cellsIn = (text) =>
    text
      .trimEnd()
      .split('\n')
      .map((row) => row.split(/ {3,}/));
  const seen = (...machines) => ({ event: 'status', status: status({ machines }) });

  it('prints names alone, or wide rows without their header', async () => {
    const diagnosis = { ...FULL, confidence: 'certain', since: SINCE };
    const answers = [json([status({ diagnosis, certificatesExpireAt: SINCE, backups: { failure: FULL } })])];
    expect((await against(answers, 'get clusters -o name')).stdout).toBe('first\n');
    const rows = cellsIn((await against(answers, 'get clusters -o wide --no-headers')).stdout);
    expect(rows.map((row) => row.slice(7))).toEqual([
      ['<none>,Failing', '2026-01-01', `DatastoreFull: ${FULL.message}`],
    ]);
  });

  it('watches machines: an aligned row for each change, and none for a new connection', async () => {
    const [a, b] = [machine('a', 'Ready'), machine('b', 'Planned')];
    const later = machine('b', 'Provisioning', { address: '192.0.2.100' });
    const answers = [cutAfter(seen(a, b)), lines(seen(a, b), seen(a, later), seen(later), { event: 'deleted' })];
    const { status: code, stdout } = await against(answers, 'get machines first -w');
    const stages = stdout
      .trimEnd()
      .split('\n')
      .map((row) => row[0] + row.slice(stdout.indexOf('STAGE')).split(' ')[0]);
    expect([code, stages]).toEqual([0, ['NSTAGE', 'aReady', 'bPlanned', 'bProvisioning', 'aGone', 'bGone']]);
  });

  it('watches clusters, also for one that went during an outage, until the token ends', async () => {
    const [first, other] = [status(), status({ name: 'other', uid: OTHER_UID })];
    const answers = [
      cutAfter({ event: 'clusters', clusters: [first] }, { event: 'changes', clusters: [other], deleted: [UID] }),
      lines({ event: 'clusters', clusters: [] }),
      json({ code: 'Unauthenticated', message: 'It expired.', fix: '' }, 401),
    ];
    const result = await against(answers, 'get clusters --watch -o json');
    const changes = objectsIn(result.stdout).map(({ name, deleted }) => (deleted ? `-${name}` : name));
    expect(changes).toEqual(['first', '-first', 'other', '-other']);
    expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining('It expired.') });
  });
});
