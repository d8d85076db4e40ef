import { readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { checkSpec } from '@slipway/bundles';
import { formatMiB, LIMITS } from '@slipway/cluster-model';
import { Plan } from '@slipway/contracts';
import { MANIFEST_LIMITS } from '@slipway/manifests';
import { inShell } from '../cli.fixture';
import { directoryOf, minimalWith, problemsOf } from './files.fixture';
import { loadSpec } from './load-spec';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
const roomy = (text) =>
  text.replace(/cidr: .*/, 'cidr: 192.0.0.0/21').replace(/addressPool: .*/, 'addressPool: 192.0.4.1-192.0.7.254');
const workers = (minSize, lines = '') => roomy(minimalWith('', lines)).replace('minSize: 2', `minSize: ${minSize}`);
const groups = (count) =>
  times(
    count,
    (n) =>
      `---\n{ apiVersion: slipway/v1, kind: InstanceGroup, metadata: { name: g${n} }, spec: { role: Node, image: a, minSize: 0 } }\n`,
  ).join('');
const addons = (count) =>
  minimalWith(
    `addons:\n${times(count, (n) => `- { name: a${n}, content: "{ apiVersion: v1, kind: Namespace, metadata: { name: n${n} } }" }`).join('\n')}`,
  );
const withManifest = (text) => ({
  'spec.yaml': minimalWith('addons: [{ name: a, manifest: a.yaml }]'),
  'a.yaml': text,
});
const object = (data) => `{ apiVersion: a.test/v1, kind: A, metadata: { name: a }, data: ${data} }`;
const MIB = 'x'.repeat(2 ** 20);

it('are the ones in docs/spec.md', () => {
  const page = readFileSync(new URL('../../../../docs/spec.md', import.meta.url), 'utf8');
  const rows = Object.fromEntries(
    Array.from(page.matchAll(/^\| (.+?) +\| (.+?) +\|/gm), ([, what, limit]) => [what, limit]),
  );
  const expected = {
    "A spec's size": formatMiB(LIMITS.specBytes),
    "Manifests' size": formatMiB(LIMITS.manifestBytes),
    'Tokens in a spec': LIMITS.tokens.toLocaleString('en'),
    "Tokens in a manifest's document": MANIFEST_LIMITS.documentTokens.toLocaleString('en'),
    'Userdata plugins': `${LIMITS.userdataPlugins}`,
    'Nesting in a spec': `${LIMITS.depth}`,
    'Nesting in a manifest': `${MANIFEST_LIMITS.depth}`,
    'Values that aliases repeat': LIMITS.aliasedValues.toLocaleString('en'),
    'Text that aliases repeat': formatMiB(LIMITS.aliasedBytes),
    Groups: `${LIMITS.groups}`,
    Machines: `${LIMITS.machines}`,
    'Add-ons': `${LIMITS.addons}`,
    'Settings copied to groups': formatMiB(LIMITS.repeatedBytes),
    'Problems shown': `${LIMITS.problems}`,
  };
  expect(rows).toMatchObject(expected);
  expect(Object.keys(expected)).toHaveLength(Object.keys(LIMITS).length + 2);
  expect(MANIFEST_LIMITS).toMatchObject({ aliasedValues: LIMITS.aliasedValues, aliasedBytes: LIMITS.aliasedBytes });
});

it.each([
  ['groups', () => ({ 'spec.yaml': minimalWith('') + groups(LIMITS.groups - 2) })],
  ['machines', () => ({ 'spec.yaml': workers(LIMITS.machines - 1, 'rollingUpdate: { maxSurge: 25% }') })],
  ['add-ons', () => ({ 'spec.yaml': addons(LIMITS.addons) })],
  ["a manifest's nesting", () => withManifest(object(nested(MANIFEST_LIMITS.depth - 1)))],
])('accepts a spec at the limit of %s', async (_, files) => expect(await problemsOf(files())).toEqual([]));

it.each([
  [/at most 200 groups/, () => ({ 'spec.yaml': minimalWith('') + groups(LIMITS.groups - 1) })],
  [/501 machines/, () => ({ 'spec.yaml': workers(LIMITS.machines) })],
  [/1 MiB record/, () => ({ 'spec.yaml': workers(400, 'rollingUpdate: { maxSurge: 100% }') })],
  [/501 add-ons/, () => ({ 'spec.yaml': addons(LIMITS.addons + 1) })],
  [
    /101 plugins/,
    () => ({
      'spec.yaml': minimalWith(
        `machineController: { image: a, credentialsSecret: a, userdataPlugins: [${times(101, (n) => `{ os: o${n}, image: a, path: /a }`)}] }`,
      ),
    }),
  ],
  [/over 1000000 YAML tokens/, () => ({ 'spec.yaml': minimalWith('') + '\n'.repeat(LIMITS.tokens) })],
  [/over 64 levels/, () => ({ 'spec.yaml': minimalWith(`a: ${nested(1_000_000)}`) })],
  [/over 256 levels/, () => withManifest(object(nested(1_000_000)))],
  [
    /Aliases repeat/,
    () => ({
      'spec.yaml': minimalWith(`hooks: [{ execContainer: { image: a, command: [&a ${MIB}${', *a'.repeat(9)}] } }]`),
    }),
  ],
  [/Aliases expand/, () => withManifest(object(`[&a ${MIB}${', *a'.repeat(9)}]`))],
  [
    /copied for 72 groups/,
    () => ({ 'spec.yaml': minimalWith(`fileAssets: [{ name: a, content: ${MIB} }]`) + groups(70) }),
  ],
])('refuses a spec past one: %s', async (message, files) =>
  expect(await problemsOf(files())).toMatchObject([
    { message: expect.stringMatching(message), line: expect.any(Number) },
  ]),
);

it('refuses too many bytes as the API gets them', () => {
  const text = minimalWith('addons: [{ name: a, manifest: a.yaml }]');
  const check = (source) => checkSpec([{ name: 'spec.yaml', text, ...source }]).problems;
  expect(check({ text: '#'.repeat(LIMITS.specBytes + 1) })).toMatchObject([{ code: 'TooLarge' }]);
  expect(check({ files: { 'a.yaml': '#'.repeat(LIMITS.manifestBytes + 1) } })).toMatchObject([
    { code: 'TooLarge', path: 'spec.addons[0].manifest' },
  ]);
});

it.each([
  ['spec.yaml', /larger than 8 MiB/],
  ['a.yaml', /larger than 20 MiB/],
])('refuses a %s too large to read', async (name, message) => {
  const directory = directoryOf(withManifest(''));
  truncateSync(join(directory, name), 2 ** 33);
  await expect(loadSpec([join(directory, 'spec.yaml')])).rejects.toThrow(message);
});

it('stops reading endless standard input', async () =>
  expect(await inShell('yes | "$@"', ['validate', '-f', '-'])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/larger than 8 MiB/),
  }));

it('shows the first problems, and says that there are more', async () => {
  const problems = await problemsOf({ 'spec.yaml': minimalWith(times(5000, (n) => `key${n}: 1`).join('\n')) });
  expect(problems.slice(LIMITS.problems - 1)).toMatchObject([{ path: 'spec.key199' }, { code: 'TooManyProblems' }]);
});

it('leaves room in one NATS message for the plan of the most machines and surge that it accepts', async () => {
  const surge = 180;
  expect(
    await problemsOf({ 'spec.yaml': workers(LIMITS.machines - 1, `rollingUpdate: { maxSurge: ${surge} }`) }),
  ).toEqual([]);
  const [name, time, digest] = ['m'.repeat(63), '2030-01-01T00:00:00.000Z', `sha256:${'0'.repeat(64)}`];
  const machine = {
    ...{ name, group: 'workers', role: 'Node', desired: 'present', createdAt: time, revision: digest, bundle: digest },
    ...{ podCIDR: '100.100.100.0/24', address: '198.51.100.100', vmUuid: 'u'.repeat(36), joined: true },
    ...{
      taints: [],
      etcdDisks: [],
      etcdStarts: [],
      retirement: { since: time, served: false, drainedAt: time, leftEtcd: [] },
    },
    ...{ stage: 'Provisioning', stageSince: time, detail: 'd'.repeat(150) },
    trouble: { code: 'c'.repeat(20), message: 'm'.repeat(250), fix: 'f'.repeat(120) },
  };
  const machines = times(LIMITS.machines + surge + 1, () => machine);
  const plan = Plan.parse({
    ...{ generation: 1, revision: digest, state: 'active', machines, etcd: { steps: [] } },
    addons: { generation: 1, set: digest, apiServers: [], nodes: machines.map(() => name) },
    conditions: times(10, () => ({ type: 't', status: false, reason: 'r', message: 'm'.repeat(4000), since: time })),
  });
  expect(JSON.stringify(plan).length).toBeLessThan(2 ** 20);
  expect(JSON.stringify(plan).length).toBeGreaterThan(0.85 * 2 ** 20);
});
