import { setTimeout as delay } from 'node:timers/promises';
import { messageOf, Refusal, type Trouble } from '@slipway/contracts';
import { ApiError, hasStatus, InvalidName, type KubeClient, UnknownKind } from '@slipway/kube';
import type { Progress } from '../delivery/delivery';
import { type Blocker, ObjectFailed } from '../readiness/await-ready';
import { readPodReasons } from '../readiness/pod-reasons';
import { withScope } from '../scope';
import { suspect } from './suspect';

interface Attempt {
  readonly name: string;
  readonly timeoutMs: number;
  readonly kube: KubeClient;
  readonly signal: AbortSignal;
  readonly report: (detail: string) => void;
  /** Told from time to time what a long wait points to. */
  readonly warn: (suspicion: Trouble | undefined) => void;
}

type Result<T> =
  | { readonly ok: true; readonly value: T }
  | { readonly ok: false; readonly trouble: Trouble; readonly timedOut: boolean };

const LONGEST_TIMER_MS = 2 ** 31 - 1;
const SUSPECT_EVERY_MS = 10_000;
const pauseMs = (tries: number) => Math.min(2_000, 50 * 1.3 ** tries);

/**
 * A new API server lacks its namespaces and roles for a moment, a CRD may come from another add-on, and a webhook's pod
 * may be starting. So only a verdict on the object itself ends an attempt before its time.
 */
function isFinal(error: unknown): boolean {
  if (error instanceof ApiError) return !error.transient && !hasStatus(error, 401, 403, 404, 409);
  return error instanceof ObjectFailed || error instanceof InvalidName || error instanceof Refusal;
}

const isRefusal = (error: unknown) => error instanceof UnknownKind || hasStatus(error, 403, 404, 500);

/** Refusals can quote a whole object, and the record must fit in one message. */
const clip = (text: string) => (text.length > 1_500 ? `${text.slice(0, 1_000)} ... ${text.slice(-400)}` : text);
const sentence = (text: string) => `${clip(text).replace(/[.\s]+$/, '')}.`;

/** Repeats the work until it is done, is refused for good, or has used its time. Throws only when the signal aborts. */
export async function attempt<T>(given: Attempt, work: (progress: Progress) => Promise<T>): Promise<Result<T>> {
  const { name, timeoutMs, kube, signal, report, warn } = given;
  const expired = new Error('the add-on has used its time');
  const last: { blocker?: Blocker; isRefused?: boolean } = {};
  const waitingFor = (blocker: Blocker, isRefused = false) => {
    Object.assign(last, { blocker, isRefused });
    report(clip(blocker.detail));
  };
  const keepSuspecting = async (waiting: AbortSignal) => {
    for (;;) {
      await delay(SUSPECT_EVERY_MS, undefined, { signal: waiting });
      const { blocker, isRefused = false } = last;
      if (blocker) warn(suspect(sentence(await explain(blocker, kube, waiting)), isRefused));
    }
  };

  try {
    const value = await withScope(signal, async (scope) => {
      const timer = setTimeout(() => scope.abort(expired), Math.min(timeoutMs, LONGEST_TIMER_MS));
      scope.signal.addEventListener('abort', () => clearTimeout(timer));
      // It ends only with the scope.
      keepSuspecting(scope.signal).catch(() => undefined);
      for (let tries = 0; ; tries++) {
        try {
          return await work({ signal: scope.signal, waitingFor });
        } catch (error) {
          if (scope.signal.aborted || isFinal(error)) throw error;
          waitingFor({ detail: messageOf(error) }, isRefusal(error));
          await delay(pauseMs(tries), undefined, { signal: scope.signal });
        }
      }
    });
    return { ok: true, value };
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof Refusal) return { ok: false, trouble: error.trouble, timedOut: false };
    if (error === expired) {
      const cause = await explain(
        last.blocker ?? { detail: 'the API server has not finished answering' },
        kube,
        signal,
      );
      const message = sentence(`Add-on ${name} did not finish within ${timeoutMs / 1000} s: ${cause}`);
      const fix = "Remove that cause, or raise the add-on's timeout. Slipway keeps trying.";
      return { ok: false, trouble: { code: 'AddonTimedOut', message, fix }, timedOut: true };
    }
    if (error instanceof ObjectFailed) {
      const message = sentence(`Add-on ${name} failed: ${await explain(error.blocker, kube, signal)}`);
      return { ok: false, trouble: { code: 'AddonObjectFailed', message, fix: error.fix }, timedOut: false };
    }
    const message = sentence(`The API server refused a change to add-on ${name}: ${messageOf(error)}`);
    const fix = 'Correct the manifest or the policy that refuses it. If a field is immutable, delete the object.';
    return { ok: false, trouble: { code: 'AddonRefused', message, fix }, timedOut: false };
  }
}

async function explain({ detail, object }: Blocker, kube: KubeClient, signal: AbortSignal): Promise<string> {
  if (!object) return detail;
  const reasons = await readPodReasons(kube, object, signal).catch((error: unknown) => [messageOf(error)]);
  signal.throwIfAborted();
  return [detail, ...reasons].join('; ');
}
