import { readFileSync } from 'node:fs';
import { afterEach, beforeAll, describe, expect, it, jest } from '@jest/globals';
import { buckets, vcenterLogin } from '@slipway/contracts';
import { freePorts, promtool, scrape, tryRun, until } from '@slipway/testbed';
import { parse } from 'yaml';
import { specOf, useInstallation } from '../spec-store.fixture';

const [port] = await freePorts(1);
const settings = { SLIPWAY_HEALTH_PORT: String(port) };
const store = useInstallation(settings);
const rules = parse(readFileSync('docker/alerts.yaml', 'utf8')).groups.flatMap((group) => group.rules);
const BACKUPS = `spec:
  certificates: { lifetime: 48h }
  etcdClusters:
    - name: main
      backups: { backupStore: s3://backups/a, credentialsSecret: login, encryptionSecret: key, interval: 15m }
`;
const at = (seconds) => new Date(seconds * 1_000).toISOString();
// To within 5,000 seconds.
const caExpiry = { ca_expiry_timestamp_seconds: expect.closeTo(Date.now() / 1_000 + 20 * 365 * 86_400, -4) };

let tool, uid;
beforeAll(async () => void (tool = await promtool()), 300_000);
afterEach(() => void jest.restoreAllMocks());

async function seriesOf(cluster) {
  const own = (await scrape(port)).text.split('\n').filter((line) => line.includes(`cluster_name="${cluster}"`));
  const nameOf = (line) => [/^slipway_cluster_(\w+)/.exec(line)[1], /stage="(\w+)"/.exec(line)?.[1]].join(' ').trim();
  return Object.fromEntries(own.map((line) => [nameOf(line), Number(line.split(' ').at(-1))]));
}

describe("a cluster's series", () => {
  it('are there before it has a plan, with no time that is not known', async () => {
    await store.apply('bare');
    expect(await seriesOf('bare')).toEqual({
      ...{ ready: 0, paused: 0, deleting: 0, generation: 1, 'machines Ready': 0 },
      ...{ backups_configured: 0, certificate_lifetime_seconds: 365 * 86_400, ...caExpiry },
    });
  });

  it('follow its plan and its spec', async () => {
    const spec = specOf('kept').replace('spec:\n', BACKUPS);
    uid = await store.planned('kept', spec);
    expect(await seriesOf('kept')).toMatchObject({ ready: 0, 'machines Booting': 3, backups_configured: 1 });

    await store.changePlan(uid, ({ revision, machines: [master, one, two] }) => ({
      conditions: [{ type: 'Ready', status: true, reason: 'Ready', message: '', since: at(0) }],
      backups: { revision, wanted: [], taken: [], latest: { name: 'one', takenAt: at(500) } },
      machines: [
        { ...master, stage: 'Ready', certificatesExpireAt: at(3_000) },
        { ...one, stage: 'Ready', certificatesExpireAt: at(2_000) },
        { ...two, stage: 'Deleting', desired: 'absent', certificatesExpireAt: at(1_000) },
      ],
    }));
    expect(await seriesOf('kept')).toEqual({
      ...{ ready: 1, paused: 0, deleting: 0, generation: 1, 'machines Ready': 2, 'machines Deleting': 1 },
      ...{ backups_configured: 1, backup_interval_seconds: 900, last_backup_timestamp_seconds: 500 },
      ...{ certificate_lifetime_seconds: 48 * 3_600, certificate_expiry_timestamp_seconds: 2_000, ...caExpiry },
    });

    await store.apply('kept', spec.replace('15m', '1h'));
    expect(await seriesOf('kept')).toMatchObject({ ready: 0, generation: 2, backup_interval_seconds: 3_600 });
  });

  it('go with the cluster', async () => {
    const gone = await store.planned('gone');
    await store.call('DELETE', '/v1/clusters/gone');
    expect(await seriesOf('gone')).toMatchObject({ deleting: 1 });
    await store.changePlan(gone, () => ({ state: 'released' }));
    await until(async () => (await store.state.bucket(buckets.specs).read(gone)).state === 'purging');
    for (const service of ['renderer', 'rollout']) await store.state.purgeCluster(service, gone);
    await until(async () => !(await scrape(port)).text.includes(gone));
  });
});

it('counts answers by route and outcome, never by path', async () => {
  for (const path of ['/v1/clusters/nobody', '/made-up']) await store.call('GET', path);
  await expect(store.ask(vcenterLogin, { cluster: uid })).rejects.toThrow();
  const { text, values } = await scrape(port);
  expect(values('slipway_http_requests_total', { method: 'GET', status: '404' })).toEqual([1]);
  expect(values('slipway_http_requests_total', { route: 'other' })).toEqual([1]);
  expect(values('slipway_requests_total', { request: vcenterLogin.subject, outcome: 'refused' })).toEqual([1]);
  expect(text).not.toMatch(/nobody|made-up/);
});

describe('promtool', () => {
  const complaints = async (args, input?) => {
    const { status, stdout, stderr } = await tryRun(tool, args, { input });
    return status === 0 ? '' : `${status}: ${stdout}${stderr}`;
  };

  it('accepts a scrape', async () => {
    const { text } = await scrape(port);
    expect(text).toContain('process_resident_memory_bytes');
    expect(await complaints(['check', 'metrics'], text)).toBe('');
  });

  it('accepts the rules, and sees each fire and stay quiet', async () => {
    expect(await complaints(['check', 'rules', '--lint-fatal', 'docker/alerts.yaml'])).toBe('');
    expect(await complaints(['test', 'rules', 'docker/alerts.test.yaml'])).toBe('');
    const checks = parse(readFileSync('docker/alerts.test.yaml', 'utf8')).tests.flatMap((one) => one.promql_expr_test);
    for (const { alert, annotations } of rules) {
      const own = checks.filter(({ expr }) => new RegExp(`^${/alertname=~"(.*)"/.exec(expr)[1]}$`).test(alert));
      const fires = own.map(({ exp_samples }) => exp_samples.some(({ labels }) => labels.includes(`"${alert}"`)));
      expect([alert, new Set(fires).size, ...Object.keys(annotations)]).toEqual([alert, 2, 'summary', 'action']);
    }
  });
});

it('exports every metric and label that a rule names, and documents every metric', async () => {
  const { text } = await scrape(port);
  const expressions = rules.map(({ expr }) => expr).join('\n');
  const metrics = expressions.match(/slipway_\w+/g);
  const labels = [...expressions.matchAll(/by \((.*?)\)|(\w+)=/g)].flatMap(([, by, one]) => by?.split(', ') ?? one);
  expect(metrics.filter((name) => !text.includes(`\n${name}{`))).toEqual([]);
  expect(labels.filter((name) => !new RegExp(`[{,]${name}=`).test(text))).toEqual([]);

  const manual = readFileSync('docs/monitoring.md', 'utf8');
  const names = [...text.match(/(?<=# TYPE )slipway_\w+/g), ...rules.map(({ alert }) => alert)];
  expect(names.filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});

it('names the cluster in what an HTTPS request logs', async () => {
  const lines = [];
  jest.spyOn(process.stdout, 'write').mockImplementation((line: any) => lines.push(JSON.parse(line)) > 0);
  await store.restart({ ...settings, SLIPWAY_LOG_LEVEL: 'info' });
  const { uid: cluster } = (await store.apply('logged')).body;
  await store.apply('logged', specOf('logged').replace('minSize: 2', 'minSize: 3'));
  expect(lines.filter(({ msg }) => msg === 'revision accepted')).toMatchObject([
    { cluster, clusterName: 'logged', generation: 1 },
    { cluster, clusterName: 'logged', generation: 2 },
  ]);
  expect(lines.findLast(({ msg }) => msg === 'audit')).toMatchObject({ cluster, clusterName: 'logged' });
});
