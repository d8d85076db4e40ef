import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from '@jest/globals';
import { eventually as repeat, run, tryRun } from '@slipway/testbed';
import { parseAllDocuments, stringify } from 'yaml';

export const LAB = '.build/lab/lab.js';

export const scratch = mkdtempSync(join(tmpdir(), 'slipway-e2e-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

export const tryLab = (args, input?) => tryRun(process.execPath, [LAB, ...args], { input });
export const lab = async (args, input?) => (await run(process.execPath, [LAB, ...args], { input })).stdout;
export const labJson = async (...args) => JSON.parse(await lab([...args, '-o', 'json']));
export const slipway = (...args) => lab(['run', 'slipway', ...args]);
export const slipwayJson = (...args) => labJson('run', 'slipway', ...args);
export const guest = (machine, ...command) => lab(['guest', machine, ...command]);

export async function askEtcd(machine, path, body = {}) {
  const pki = '/etc/kubernetes/pki';
  const client = `${pki}/node-agent/etcd-client`;
  const login = ['--cacert', `${pki}/ca/etcd.crt`, '--cert', `${client}.crt`, '--key', `${client}.key`];
  const request = ['-d', JSON.stringify(body), `https://127.0.0.1:2379/v3/${path}`];
  return JSON.parse(await guest(machine, 'curl', '-sS', '--noproxy', '*', ...login, ...request));
}

export async function etcdMembers(machine) {
  const { members } = await askEtcd(machine, 'cluster/member/list');
  return members.map(({ name, isLearner = false }) => ({ name, learner: isLearner }));
}

/** At the pace of the lab, where each check starts a process. */
export const eventually = (check, withinMs = 120_000) => repeat(check, { withinMs, everyMs: 500 });

/** A cluster in the lab, driven as a user would drive it. */
export class LabCluster {
  private readonly kubeconfig;

  constructor(
    readonly name,
    readonly file = `.lab/${name}.yaml`,
  ) {
    this.kubeconfig = join(scratch, `${name}.kubeconfig`);
  }

  /** A copy of a lab spec with a virtual IP at 10.77.0.`first` and the nine addresses after it. */
  static derive(name, first, change, base = 'small') {
    const derived = new LabCluster(name, join(scratch, `${name}.yaml`));
    writeFileSync(derived.file, readFileSync(`.lab/${base}.yaml`));
    return derived.edit((spec) => {
      spec.cluster.metadata.name = name;
      spec.cluster.spec.api.virtualIP = `10.77.0.${first}`;
      spec.cluster.spec.subnets[0].addressPool = `10.77.0.${first + 1}-10.77.0.${first + 9}`;
      change(spec);
    });
  }

  /** Changes a derived cluster's file. `change` gets `{ cluster, groups }`. */
  edit(change) {
    const [cluster, ...groups] = parseAllDocuments(readFileSync(this.file, 'utf8')).map((one) => one.toJS());
    change({ cluster, groups });
    writeFileSync(this.file, [cluster, ...groups].map((one) => stringify(one, { compat: 'yaml-1.1' })).join('---\n'));
    return this;
  }

  /** Returns what `apply --wait` printed as progress. */
  async apply(...flags) {
    const args = ['run', 'slipway', 'apply', '-f', this.file, '--yes', '--wait', '--timeout', '6m', ...flags];
    const { stderr } = await run(process.execPath, [LAB, ...args]);
    await this.logIn();
    return stderr;
  }

  async logIn() {
    writeFileSync(this.kubeconfig, await slipway('kubeconfig', this.name));
  }

  delete() {
    return slipway('delete', this.name, '--yes', '--wait');
  }

  /** For `afterAll`: a failed suite must not leave its guests to slow down the next. */
  async deleteIfThere() {
    if ((await slipwayJson('get', 'clusters')).some(({ name }) => name === this.name)) await this.delete();
  }

  machines() {
    return slipwayJson('get', 'machines', this.name);
  }

  async machineOf(group) {
    return (await this.machines()).find((machine) => machine.group === group);
  }

  kubectl(args, input?) {
    return lab(['run', 'kubectl', '--kubeconfig', this.kubeconfig, '--cache-dir', scratch, ...args], input);
  }

  async get(...args) {
    return JSON.parse(await this.kubectl(['get', ...args, '-o', 'json']));
  }

  /** What the registry's log shows of this cluster's machines, beside what `slipway assets` lists. */
  async pulls() {
    const { logs, registry } = await labJson('status');
    const addresses = (await this.machines()).map(({ address }) => address);
    const requests = readFileSync(logs.registryAccess, 'utf8').matchAll(
      /^(\S+) .*"\w+ \/v2\/(.+)\/manifests\/([\w.-]+)[ ?]/gm,
    );
    const ours = [...requests].filter(([, address]) => addresses.includes(address));
    const pulled = [...new Set(ours.map(([, , name, tag]) => `${registry.host}/${name}:${tag}`))].sort();
    const listed = (await slipwayJson('assets', '-f', this.file)).images.map(({ target }) => target).sort();
    return { pulled, listed };
  }

  /** Starts a busybox pod on that Node. */
  async startPod(name, nodeName, script) {
    const container = { name, image: 'busybox:1.36', command: ['sh', '-c', script] };
    const spec = { nodeName, restartPolicy: 'Never', terminationGracePeriodSeconds: 0, containers: [container] };
    const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name, labels: { app: name } }, spec };
    await this.kubectl(['create', '-f', '-'], JSON.stringify(pod));
  }
}

export const isReady = (object) =>
  object.status.conditions.some((one) => one.type === 'Ready' && one.status === 'True');
