import { setTimeout as delay } from 'node:timers/promises';
import { type Addon, digestOf } from '@slipway/cluster-model';
import type { InventoryEntry, Trouble } from '@slipway/contracts';
import type { Delivery, Target } from '../delivery/delivery';
import { deliver, remove } from '../delivery/deliver';
import { withdrawDeleteJobs } from '../delivery/job/carriers';
import { Claims } from '../inventory/claims';
import { withScope } from '../scope';
import { attempt } from './attempt';
import { allDependencies, checkAddon } from './check-addon';
import type { Ledger } from './ledger';
import { Outcomes } from './outcomes';

interface Run {
  readonly addons: readonly Addon[];
  readonly target: Target;
  readonly claims: Claims;
  readonly ledger: Ledger;
  readonly outcomes: Outcomes;
  readonly signal: AbortSignal;
  /** A delete Job that an earlier pass left behind may name an object that is wanted again. */
  readonly withdrawOldDeletes: () => Promise<void>;
}

const REMOVAL_TIMEOUT_MS = 120_000;
const retryAfterMs = (failures: number) => Math.min(30_000, 500 * 2 ** failures);

/**
 * Works on all add-ons side by side, and retries each that fails. True once all are done. While some keep failing, it
 * returns false after `yieldAfterMs`, so that the next pass can repair drift in the others.
 */
export function deploySet(
  addons: readonly Addon[],
  target: Target,
  ledger: Ledger,
  yieldAfterMs: number,
  parent: AbortSignal,
): Promise<boolean> {
  return withScope(parent, ({ signal }) => {
    const withdrawOldDeletes = untilItSucceeds(async () => {
      if (ledger.addons.some(({ jobImage }) => jobImage)) await withdrawDeleteJobs({ ...target, signal });
    });
    const [claims, outcomes] = [new Claims(addons), new Outcomes()];
    const run: Run = { addons, target, claims, ledger, outcomes, signal, withdrawOldDeletes };
    const names = ledger.addons.map(({ name }) => name);
    const work = names.map((name) => {
      const addon = addons.find((candidate) => candidate.name === name);
      return addon ? deployAddon(addon, run) : removeAddon(name, run);
    });
    return Promise.race([
      Promise.all(work).then(() => true),
      Promise.all([delay(yieldAfterMs, undefined, { signal }), run.outcomes.untilKnown(names, signal)]).then(
        () => false,
      ),
    ]);
  });
}

/** Callers share one run of the work, and one that failed is made again. */
function untilItSucceeds(work: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> | undefined;
  return () =>
    (running ??= work().catch((error: unknown) => {
      running = undefined;
      throw error;
    }));
}

async function deployAddon(addon: Addon, run: Run): Promise<void> {
  const { name } = addon;
  const { ledger, outcomes } = run;
  const fail = (trouble: Trouble) => {
    ledger.update(name, { state: 'Failed', detail: undefined, trouble });
    outcomes.set(name, trouble);
  };
  const fault = checkAddon(addon, run.addons, run.claims);
  if (fault) {
    fail(fault);
    // Only another admission can help, and that aborts the pass.
    for (;;) await outcomes.changed(run.signal);
  }
  const digest = digestOf(addon.objects);
  const unchanged = ledger.stateOf(name).digest === digest;
  // Dependencies order changes. What is in place already is judged by itself.
  if (!unchanged) await waitForDependencies(addon, run, fail);
  if (ledger.stateOf(name).trouble?.code === 'AddonDependencyFailed' || ledger.stateOf(name).state === 'Waiting') {
    ledger.update(name, { state: 'Applying', detail: undefined, trouble: undefined });
  }

  const hadJobs = ledger.stateOf(name).jobImage !== undefined;
  const doubt = () => (!unchanged ? 'content' : ledger.needsOnlyReadiness(name) ? 'readiness' : 'drift');
  const work = (delivery: Delivery) => deliver(addon, doubt(), hadJobs, delivery);
  const detail = await untilDone(name, addon.timeoutMs, run, work, fail);
  ledger.update(name, { state: 'Ready', digest, detail, trouble: undefined, jobImage: addon.job?.image });
  outcomes.set(name, 'done');
}

async function waitForDependencies({ name, dependsOn }: Addon, run: Run, fail: (trouble: Trouble) => void) {
  const all = allDependencies(dependsOn, run.addons);
  for (;;) {
    const pending = all.filter((other) => run.outcomes.get(other) !== 'done');
    if (pending.length === 0) return;
    for (const other of pending) {
      const cause = run.outcomes.get(other);
      if (typeof cause !== 'object' || run.outcomes.get(name)) continue;
      const message = `Add-on ${name} depends on ${other}, which has failed. ${cause.message}`;
      fail({ code: 'AddonDependencyFailed', message, fix: cause.fix });
    }
    await run.outcomes.changed(run.signal);
  }
}

async function removeAddon(name: string, run: Run): Promise<void> {
  const { addons, ledger, outcomes, signal } = run;
  // Whatever takes its place goes first.
  await outcomes.untilKnown(
    addons.map((addon) => addon.name),
    signal,
  );
  const work = (delivery: Delivery) => remove(ledger.stateOf(name).jobImage, delivery);
  await untilDone(name, REMOVAL_TIMEOUT_MS, run, work, (trouble) => {
    ledger.update(name, { detail: undefined, trouble });
    outcomes.set(name, trouble);
  });
  ledger.remove(name);
  outcomes.set(name, 'done');
}

async function untilDone<T>(
  name: string,
  timeoutMs: number,
  { target, claims, ledger, signal, withdrawOldDeletes }: Run,
  work: (delivery: Delivery) => Promise<T>,
  fail: (trouble: Trouble) => void,
): Promise<T> {
  const report = (detail: string) => {
    const { state, trouble } = ledger.stateOf(name);
    // A failure stands until a retry succeeds.
    if (!trouble && detail !== ledger.stateOf(name).detail)
      ledger.update(name, { state: state === 'Removing' ? state : 'Applying', detail });
  };
  const warn = (suspicion: Trouble | undefined) => {
    if (!ledger.stateOf(name).trouble) ledger.update(name, { suspicion });
  };
  const inventory = {
    read: () => ledger.stateOf(name).inventory,
    write: (entries: readonly InventoryEntry[]) => ledger.update(name, { inventory: [...entries] }),
  };
  const note = (message: string) => ledger.note(name, message);

  for (let failures = 0; ; failures++) {
    const result = await attempt({ name, timeoutMs, kube: target.kube, report, warn, signal }, async (progress) => {
      await withdrawOldDeletes();
      return work({ ...target, ...progress, name, claims, inventory, note });
    });
    signal.throwIfAborted();
    if (result.ok) return result.value;
    fail(result.trouble);
    // A timeout has waited already, and a pause would only delay the news that the add-on has recovered.
    if (!result.timedOut) await delay(retryAfterMs(failures), undefined, { signal });
  }
}
