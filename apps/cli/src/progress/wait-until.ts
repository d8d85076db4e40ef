import type { ClusterStatus } from '@slipway/contracts';
import { formatDuration } from '@slipway/presentation';
import { Failure } from '../failure';
import type { Client } from '../server/client';
import { follow } from './follow';
import { Progress } from './progress';
import { type Goal, hasUncheckedAddons, judge, type Target } from './verdict';
import { openView } from './views';

const TICK_MS = 1_000;
/** How long a Ready cluster's other add-ons are waited for. One that hangs must not hold a script for its timeout. */
const ADDON_GRACE_MS = 60_000;

export async function waitUntilReady(client: Client, target: Target, timeoutMs: number): Promise<ClusterStatus> {
  const status = await waitUntil(client, { ...target, until: 'ready' }, timeoutMs);
  if (status === undefined) throw new Error('A wait for Ready ended without a status');
  return status;
}

export async function waitUntilGone(client: Client, target: Target, timeoutMs: number): Promise<void> {
  await waitUntil(client, { ...target, until: 'gone' }, timeoutMs);
}

async function waitUntil(client: Client, goal: Goal, timeoutMs: number): Promise<ClusterStatus | undefined> {
  const progress = new Progress(goal, openView());
  const deadline = performance.now() + timeoutMs;
  const stop = new AbortController();
  let ready: { readonly status: ClusterStatus; readonly sinceMs: number } | undefined;
  const ticker = setInterval(() => {
    progress.redraw();
    const late = performance.now() >= deadline ? `Gave up after ${formatDuration(timeoutMs)}.` : undefined;
    const reason = progress.stuck() ?? late;
    if (reason !== undefined || (ready && performance.now() - ready.sinceMs >= ADDON_GRACE_MS)) stop.abort(reason);
  }, TICK_MS);

  try {
    for await (const sighting of follow(client, goal.name, stop.signal)) {
      if (sighting.event === 'lost') {
        ready = undefined;
        progress.lose(sighting.reason);
        continue;
      }
      // Another cluster under the same name means that ours has gone.
      const status = sighting.event === 'status' && sighting.status.uid === goal.uid ? sighting.status : undefined;
      progress.see(status);
      const verdict = judge(goal, status);
      if (verdict.outcome === 'reached' && !(status && hasUncheckedAddons(status))) return status;
      ready =
        verdict.outcome === 'reached' && status ? { status, sinceMs: ready?.sinceMs ?? performance.now() } : undefined;
      if (verdict.outcome === 'failed') throw new Failure([verdict.reason, ...progress.summary()].join('\n'));
    }
  } finally {
    clearInterval(ticker);
  }
  if (ready) return ready.status;

  const [state, again] = describeUnmet(goal);
  const next = `Nothing was stopped on the server. To wait again, run \`slipway ${again}\`.`;
  const heading = `Cluster ${goal.name} is ${state}. ${String(stop.signal.reason)}`;
  throw new Failure([heading, ...progress.summary(), next].join('\n'));
}

/** How the cluster stands, and the command that waits for the same goal. */
function describeUnmet({ name, until, replacing }: Goal): [string, string] {
  if (until === 'gone') return ['not gone', `delete ${name} --wait`];
  if (replacing === undefined) return ['not Ready', `wait ${name}`];
  return [`not Ready with ${replacing} replaced`, `replace ${name} ${replacing} --yes --wait`];
}
