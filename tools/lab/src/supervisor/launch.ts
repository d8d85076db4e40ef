import { spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cacheDirectory } from '@slipway/testbed';
import type { CgroupLayout } from '../host/cgroup-layout';
import { inCgroups } from '../host/cgroups';
import { SCOPE_DEVICE_POLICY } from '../host/devices';
import { BUNDLE, logs, paths } from '../layout';
import { waitFor } from '../wait';
import { openConsolePort } from './console-port';
import { statusIfRunning, type SupervisorStatus } from './control';

/**
 * The whole lab lives in one set of mount, network and PID namespaces. When its first process ends, for whatever
 * reason, the kernel kills the rest and takes the mounts and links with them.
 */
function buildLaunchCommand({ tracker, scope }: CgroupLayout): [string, ...string[]] {
  const command = inCgroups(
    [join(tracker, 'supervisor')],
    [
      ...['unshare', '--net', '--pid', '--fork', '--kill-child', '--mount-proc', '--propagation=slave'],
      // PID 1 must reap orphans, which a shell does and Node.js does not.
      ...['sh', '-c', '"$@"; exit', 'sh', process.execPath, BUNDLE, 'supervise'],
    ],
  );
  if (!scope) return command;
  const properties = ['Delegate=yes', 'TasksMax=infinity', ...SCOPE_DEVICE_POLICY].map((text) => `--property=${text}`);
  return [
    'systemd-run',
    '--quiet',
    '--scope',
    '--collect',
    '--slice=system',
    `--unit=${scope}`,
    ...properties,
    ...command,
  ];
}

export async function launchSupervisor(cgroups: CgroupLayout): Promise<SupervisorStatus> {
  const [command, ...args] = buildLaunchCommand(cgroups);
  const output = openSync(logs.supervisor, 'a');
  const env = {
    PATH: process.env.PATH,
    HOME: paths.tmp,
    TMPDIR: paths.tmp,
    SLIPWAY_CACHE_DIR: cacheDirectory(),
    SLIPWAY_LAB_PARENT: join(paths.tmp, '../..'),
    SLIPWAY_LAB_SUPERVISOR: '1',
  };
  const consolePort = await openConsolePort();
  const child = spawn(command, args, { cwd: '/', env, detached: true, stdio: ['ignore', output, output, 'ipc'] });
  child.send('console', consolePort, () => consolePort.close());
  closeSync(output);
  let failure: string | undefined;
  child.once('error', (error) => (failure = error.message));
  child.once('exit', () => (failure = readFileSync(logs.supervisor, 'utf8')));
  child.unref();
  writeFileSync(paths.launcherPid, String(child.pid));
  return waitFor('the lab to start', 120_000, () => {
    if (failure !== undefined) throw new Error(`The lab did not start:\n${failure}`);
    return statusIfRunning();
  }).finally(() => child.channel?.unref());
}

/** A process in the lab's network namespace. Killing it ends the lab. */
export const launcherPid = (): number => Number(readFileSync(paths.launcherPid, 'utf8'));
