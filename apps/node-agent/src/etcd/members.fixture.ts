import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { afterEach, beforeEach, expect } from '@jest/globals';
import { etcdBinaries, eventually, freePorts } from '@slipway/testbed';
import { bundleOf } from '../apply/pass.fixture';
import { runProgram } from '../host/host';
import { ScratchHost } from '../host/scratch-host.fixture';
import { startSlipway } from '../slipway.fixture';

export let slipway: Awaited<ReturnType<typeof startSlipway>>;
const processes: ChildProcess[] = [];
export const kill = async (etcd: ChildProcess) => etcd.kill('SIGKILL') && once(etcd, 'exit');
beforeEach(async () => void (slipway = await startSlipway()));
afterEach(async () => {
  await slipway.stop();
  await Promise.all(processes.splice(0).map(kill));
});

/** A control-plane machine with the real etcd settings, moved to free ports and into its scratch root. */
export async function addMember(n: number, { tools = ['etcdutl', 'etcdctl'] } = {}) {
  const host = new ScratchHost(`127.0.0.${n + 1}`);
  const [clientPort, peerPort] = (await freePorts(2)) as [number, number];
  const bundle = bundleOf('control-plane');
  const { 'listen-metrics-urls': _metrics, ...settings } = bundle.etcd[0]!.config;
  const config = JSON.parse(JSON.stringify(settings), (_key, value) =>
    /^\/(etc|var)\//.test(value) ? host.path(value) : value,
  );
  const etcd = { ...bundle.etcd[0]!, config, clientPort, peerPort };
  // With `runsApiServer` off, the agent does not probe the fixed port 6443 of this machine.
  host.write('/var/lib/slipway/progress.json', '{"started": true}');
  const machine = slipway.addMachine(`m${n}`, host, { ...bundle, etcd: [etcd], runsApiServer: false });
  // Does containerd's part: the image's real program runs on the scratch root.
  host.programs.ctr = async (args) => {
    if (args[2] !== 'run') return undefined;
    const [image, , program, ...rest] = args.slice(args.indexOf('--') + 1);
    if (!bundle.images.includes(image!)) return { status: 1, stderr: `ctr: image "${image}": not found` };
    const missing = `ctr: failed to create shim task: exec: "${program}": stat ${program}: no such file or directory`;
    if (!tools.includes(basename(program!))) return { status: 1, stderr: missing };
    const moved = rest.map((arg) => arg.replace(etcd.mountPath, host.path(etcd.mountPath)));
    return runProgram([join(await etcdBinaries(), basename(program!)), ...moved]);
  };
  mkdirSync(host.path(etcd.mountPath), { recursive: true });
  const agent = await machine.boot();
  await eventually(() => expect(machine.report?.staged).toBe(true));
  return Object.assign(machine, {
    agent,
    etcd,
    async etcdctl(...args: string[]) {
      const { 'cert-file': cert, 'key-file': key, 'trusted-ca-file': ca } = config['client-transport-security'];
      const flags = [`--endpoints=https://127.0.0.1:${clientPort}`, `--cacert=${ca}`, `--cert=${cert}`, `--key=${key}`];
      return runProgram([join(await etcdBinaries(), 'etcdctl'), ...flags, ...args], { timeoutMs: 20_000 });
    },
    peer: { name: `m${n}`, peerUrl: `https://${host.address}:${peerPort}` },
    view: () => machine.report?.etcd[0],
    /** Does kubelet's part. */
    async runPod() {
      await eventually(() => expect(host.has(etcd.manifestPath)).toBe(true));
      const child = spawn(join(await etcdBinaries(), 'etcd'), ['--config-file', host.path(etcd.configPath)], {
        stdio: 'ignore',
      });
      processes.push(child);
      return child;
    },
  });
}
