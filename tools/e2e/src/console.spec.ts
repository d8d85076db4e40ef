import { readFileSync } from 'node:fs';
import { afterAll, afterEach, beforeAll, expect, it } from '@jest/globals';
import {
  button,
  cannedFeed,
  card,
  ConsoleBrowser,
  expectAccessible,
  focusOf,
  openTab,
  see,
  signIn,
  writeSpec,
} from './browser.fixture';
import { eventually, guest, LabCluster, labJson, slipway, slipwayJson } from './lab.fixture';

const MARKUP = '<img src=x onerror=alert(1)><b>bold</b>';
const PAGE = '#/clusters/watched';

let browser, page, cluster, operator, viewer;

const revision = (number) => slipway('history', 'watched', '--revision', String(number), '--show-secrets');
const withLabel = (spec, value) => spec.replace(/(name: workers\n.*nodeLabels:) \{\}/s, `$1\n    tier: ${value}`);

beforeAll(async () => {
  cluster = LabCluster.derive('watched', 200, ({ cluster }) => {
    cluster.spec.fileAssets = [{ name: 'motd', path: '/etc/motd', mode: '0644', content: MARKUP }];
    cluster.spec.fileAssets.push({ name: 'key', path: '/etc/key', mode: '0600', content: 'private-words' });
  });
  const token = (role) => slipwayJson('token', 'create', '--name', `console-${role}`, '--role', role);
  [operator, viewer] = await Promise.all([token('operator'), token('viewer')]);
  browser = await ConsoleBrowser.start((await labJson('status')).console.url);
  page = await browser.open();
});

afterEach(() => expect(browser.offences.splice(0)).toEqual([]));

afterAll(async () => {
  await browser?.stop();
  await cluster.deleteIfThere();
});

it('serves the console on loopback with no token, and leaves the API as it is', async () => {
  expect(browser.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/);
  const answer = await fetch(browser.url);
  expect(Object.fromEntries(answer.headers)).toMatchObject({
    'content-security-policy': expect.stringMatching(/^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/),
    'x-content-type-options': 'nosniff',
    'cache-control': 'no-store',
  });
  const script = await fetch(browser.url + /assets\/main-\w+\.js/.exec(await answer.text())[0], { method: 'HEAD' });
  expect(script.headers.get('cache-control')).toContain('immutable');
  for (const path of ['v1/nothing', 'assets/nothing.js', 'index.html']) {
    const missing = await fetch(browser.url + path);
    expect([missing.status, (await missing.json()).code]).toEqual([404, 'NoSuchRoute']);
  }
});

it('refuses a wrong token, and keeps a right one for this tab only', async () => {
  await signIn(page, 'wrong');
  await see(page, 'This server does not know the token.');
  await expectAccessible(page, 'sign-in');
  await signIn(page, operator.token);
  await see(page, 'Live');
  await expectAccessible(page, 'empty');
  expect(await page.evaluate('[sessionStorage, localStorage].map((one) => one.getItem("slipway.token"))')).toEqual([
    operator.token,
    null,
  ]);
});

it('stores no new cluster that preflight objects to', async () => {
  await page.getByRole('link', { name: 'New cluster' }).click();
  await writeSpec(page, readFileSync(cluster.file, 'utf8').replace(/datastore: .*/, 'datastore: nowhere'));
  await button(page, 'Apply').click();
  await see(page, 'Preflight found 1 problem, and nothing was stored');
  await button(page, /^Line /).click();
  await see(page.locator('.cm-activeLine .cm-lintRange-error'), 'nowhere');
  await button(page, 'Create all the same').waitFor();
  await expectAccessible(page, 'preflight');
  expect((await slipwayJson('get', 'clusters')).map(({ name }) => name)).not.toContain('watched');
});

it('creates a cluster from a spec', async () => {
  await writeSpec(page, readFileSync(cluster.file, 'utf8'));
  await see(card(page, 'Plan'), 'This will create 2 machines');
  await expectAccessible(page, 'new');
  const [put] = await Promise.all([page.waitForRequest('**/v1/clusters/watched'), button(page, 'Apply').click()]);
  expect(put.headers()['if-none-match']).toBe('*');
  await see(page.getByRole('status', { name: 'State' }), 'NotReady');
  await see(card(page, 'Machines'), 'Usually');
  await expectAccessible(page, 'waiting');
});

it('lists 500 clusters with those in trouble first, searches them by keyboard, and notices a silent feed', async () => {
  const [real] = await slipwayJson('get', 'clusters');
  const clusters = Array.from({ length: 500 }, (_, n) => ({
    ...real,
    name: `c${n}`,
    uid: `${n}`,
    ready: true,
    diagnosis: undefined,
  }));
  const wall = await browser.open();
  const { feeds, send } = await cannedFeed(wall, clusters);
  await signIn(wall, viewer.token);
  await see(wall, '500 clusters');
  const names = wall.locator('tbody a');
  expect(await names.count()).toBe(500);

  const diagnosis = { code: 'Full', message: MARKUP, fix: '', confidence: 'certain', since: real.createdAt };
  send({ event: 'changes', clusters: [{ ...clusters[499], ready: false, diagnosis }], deleted: ['0'] });
  await see(wall.locator('tbody tr').first(), MARKUP);
  expect(await focusOf(wall)).toBe('Fleet');
  await wall.keyboard.type('/c49');
  await see(wall, '11 of 499 clusters');
  expect((await names.allTextContents()).slice(0, 3)).toEqual(['c499', 'c49', 'c490']);
  await expectAccessible(wall, 'fleet');

  await see(wall, 'What you see is out of date.');
  await see(wall, '11 of 500 clusters');
  expect(await wall.getByRole('alert').count()).toBe(0);

  const hide = (hidden) =>
    wall.evaluate(`Object.defineProperty(document, 'hidden', { value: ${hidden}, configurable: true });
      document.dispatchEvent(new Event('visibilitychange'))`);
  for (const [act, open] of [
    [() => hide(true), 0],
    [() => hide(false), 1],
    [() => names.first().click(), 0],
  ]) {
    await act();
    await eventually(() => expect(feeds.size).toBe(open), 3_000);
  }
  await see(wall.getByRole('alert'), /\bc49\b/);
  await expectAccessible(wall, 'missing');
  await wall.context().close();
});

it('watches the cluster reach Ready, with a bar of stages for each machine', async () => {
  await page.getByRole('status', { name: 'State' }).getByText('Ready', { exact: true }).waitFor({ timeout: 300_000 });
  for (const { name, address } of await cluster.machines()) {
    await see(card(page, 'Machines'), address);
    const lane = card(page, 'Timeline').locator('.lane', { hasText: name });
    await see(lane, /^Ready /);
    await see(lane, /^Booting <?\d+[sm]/);
    expect((await lane.locator('.track [data-stage=Booting]').boundingBox()).width).toBeGreaterThan(2);
  }
  await expectAccessible(page, 'overview');
  await openTab(page, 'Events');
  await see(card(page, 'Events'), 'StageChanged');
  await expectAccessible(page, 'events');
});

it("follows a machine's logs, and shows their markup as text", async () => {
  const { name } = await cluster.machineOf('control-plane');
  await openTab(page, 'Logs');
  await page.getByLabel('Machine').selectOption(name);
  await see(page.getByRole('log'), 'kubelet');
  await guest(name, 'systemd-cat', 'echo', MARKUP);
  await page.getByRole('searchbox').fill('onerror');
  await see(page.getByRole('log'), MARKUP);
  expect(await page.locator('main img').count()).toBe(0);
  await expectAccessible(page, 'logs');
  await page.getByRole('searchbox').fill('');
  await page.getByLabel('Unit').selectOption('kube-apiserver');
  await eventually(async () => {
    const sources = await page.getByRole('log').locator('b').allTextContents();
    expect(new Set(sources.map((source) => source.split('/')[0]))).toEqual(new Set(['kube-apiserver']));
  }, 15_000);
});

it('marks a problem at its line, and asks before leaving the edit', async () => {
  await openTab(page, 'Spec');
  const wrong = (await revision(1)).replace('kubernetesVersion:', 'kubernetesVersoin:');
  await writeSpec(page, wrong);
  const line = wrong.split('\n').findIndex((text) => text.includes('Versoin')) + 1;
  await button(page, `Line ${line}`).first().click();
  await see(page.locator('.cm-activeLine .cm-lintRange-error'), 'kubernetesVersoin');
  expect(await button(page, 'Apply').count()).toBe(0);
  await expectAccessible(page, 'problem');

  expect(await focusOf(page)).toBe('Spec');
  await page.keyboard.press('Tab');
  expect(await focusOf(page)).toMatch(/^Line /);

  const asked = page.waitForEvent('dialog').then((dialog) => dialog.dismiss());
  await Promise.all([asked, openTab(page, 'Overview')]);
  await page.waitForURL(`**/${PAGE}/spec`);
  await see(page, 'kubernetesVersoin');
});

it('wants a yes for a plan that replaces machines', async () => {
  await writeSpec(page, (await revision(1)).replace('bold', 'bolder'));
  await see(card(page, 'Plan'), 'This will replace 2 machines');
  await card(page, 'Plan').getByText('Diff', { exact: true }).first().click();
  await see(card(page, 'Plan'), `-${MARKUP}`);
  expect(await button(page, 'Apply').isDisabled()).toBe(true);
  await page.getByLabel('Yes, replace 2 machines in cluster watched').check();
  expect(await button(page, 'Apply').isDisabled()).toBe(false);
  await expectAccessible(page, 'plan');
});

it("keeps an edit that someone else's apply overtakes, and then applies both", async () => {
  await writeSpec(page, withLabel(await revision(1), 'gold'));
  await see(card(page, 'Plan'), 'This will update the Nodes of 1 group.');
  const overtake = async (route) => {
    cluster.edit(({ groups }) => (groups[0].spec.nodeLabels = { rack: 'east' }));
    await slipway('apply', '-f', cluster.file, '--yes');
    await route.continue();
  };
  await page.route('**/v1/clusters/watched', overtake, { times: 1 });
  const [refusal] = await Promise.all([page.waitForResponse('**/v1/clusters/watched'), button(page, 'Apply').click()]);
  expect(refusal.status()).toBe(412);
  await see(page, 'Revision 2 was applied meanwhile.');
  await expectAccessible(page, 'overtaken');
  await button(page, 'Keep both changes').click();
  await button(page, 'Apply').click();
  await card(page, 'Timeline').waitFor();
  expect(await revision(3)).toMatch(/private-words.*rack: east.*tier: gold/s);

  await openTab(page, 'Revisions');
  await see(card(page, 'Revision 3').locator('.added'), 'tier: gold');
  await expectAccessible(page, 'revisions');
  await page.getByRole('button', { name: 'Revision 1' }).click();
  await see(card(page, 'Revision 1'), MARKUP);
  expect(await page.locator('main img').count()).toBe(0);
  await page.context().close();
});

it('lets a viewer look and plan, but not read logs or private values, or apply', async () => {
  page = await browser.open(`${PAGE}/logs`);
  await page.getByLabel('Stay signed in on this screen').check();
  await signIn(page, viewer.token);
  await see(page, 'Logs need the role operator');
  const [answer] = await Promise.all([page.waitForResponse('**/revisions/3'), openTab(page, 'Spec')]);
  const { spec } = await answer.json();
  expect(spec).not.toContain('private-words');
  await writeSpec(page, spec.replace(/WITHHELD-BY-SLIPWAY[\w-]*/, 'mine').replace('gold', 'tin'));
  await see(card(page, 'Plan'), 'gold -> tin');
  await see(page, 'Applying needs the role operator.');
  expect(await button(page, 'Apply').isDisabled()).toBe(true);
  await expectAccessible(page, 'viewer');

  const answered = await fetch(`${browser.url}v1/clusters/watched`, {
    method: 'PUT',
    headers: { authorization: `Bearer ${viewer.token}`, 'content-type': 'application/json' },
    body: JSON.stringify({ sources: [{ name: 'cluster.yaml', text: await revision(1) }] }),
  });
  expect(answered.status).toBe(403);
});

it('keeps a wall signed in and in its theme, until its token is revoked', async () => {
  await page.getByLabel('Theme').selectOption('dark');
  const wall = await page.context().newPage();
  await page.close();
  await wall.goto(browser.url);
  await wall.getByRole('link', { name: 'watched' }).waitFor();
  expect(await wall.evaluate('getComputedStyle(document.body).colorScheme')).toBe('dark');
  await button(wall, 'Skip to content').press('Enter');
  await wall.keyboard.press('Tab');
  expect(await focusOf(wall)).toBe('Plan a cluster');

  await slipway('token', 'revoke', viewer.id);
  await see(wall, 'You were signed out. The token was revoked');
  expect(await wall.evaluate('localStorage.getItem("slipway.token")')).toBeNull();
});
