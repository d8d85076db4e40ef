import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { inCgroups, unlessGone } from '../host/cgroups';
import { paths } from '../layout';
import { SLIPWAY_URL } from '../network';
import { readRecord } from '../record';
import { ask } from '../supervisor/control';
import { launcherPid } from '../supervisor/launch';
import { runAttached } from './attached';

export const SLIPWAY_FILES = { ca: join(paths.data, 'ca.crt'), token: join(paths.data, 'admin.token') };

export const SHOW_TOKEN = 'npm run -s lab -- run printenv SLIPWAY_TOKEN';

/** How to run a command in the lab's network. It joins the lab's cgroup too, so that `down` finds what it leaves running. */
export async function insideLab(command: readonly string[]) {
  await ask('status');
  const { cgroups } = await readRecord();
  const argv = inCgroups(
    [join(cgroups.tracker, 'commands')],
    ['nsenter', `--net=/proc/${launcherPid()}/ns/net`, '--', ...command],
  );
  // No proxy can be reached from there.
  const noProxies = Object.keys(process.env).flatMap((name) => (/^(https?|all)_proxy$/i.test(name) ? [name] : []));
  const env: NodeJS.ProcessEnv = {
    ...process.env,
    ...Object.fromEntries(noProxies.map((name) => [name, undefined])),
    PATH: `${paths.bin}${delimiter}${process.env.PATH ?? ''}`,
    SLIPWAY_SERVER: SLIPWAY_URL,
    SLIPWAY_CA_FILE: SLIPWAY_FILES.ca,
    SLIPWAY_TOKEN: unlessGone(() => readFileSync(SLIPWAY_FILES.token, 'utf8').trim()),
    KUBECACHEDIR: join(paths.tmp, 'kubectl'),
  };
  return { argv, env };
}

export async function runInLab(command: readonly string[]): Promise<number> {
  const { argv, env } = await insideLab(command);
  return runAttached(argv, env);
}
