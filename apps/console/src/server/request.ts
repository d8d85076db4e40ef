import type { ApiError } from '@slipway/contracts';
import { parseJson } from '@slipway/presentation';
import { noteServerTime } from './clock';
import { session, signOut } from './session';

export interface Call {
  readonly method?: 'POST' | 'PUT';
  readonly body?: unknown;
  readonly headers?: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal;
  /** In place of the session's. */
  readonly token?: string;
}

const PATIENCE_MS = 90_000;

/** A status of 0 means that no answer came. */
export class Failure extends Error {
  constructor(
    readonly status: number,
    readonly answer: ApiError,
  ) {
    super(answer.message);
  }
}

export function failureOf(error: unknown): Failure {
  if (error instanceof Failure) return error;
  const fix = 'Check the network, and that spec-store is running.';
  return new Failure(0, { code: 'Unreachable', message: 'Slipway does not answer.', fix });
}

export const clusterPath = (name: string) => `clusters/${encodeURIComponent(name)}`;

/** Gives a 2xx answer or throws. A 401 ends the session. */
export async function open(path: string, call: Call): Promise<Response> {
  const { method, body, signal, token = session.get().token ?? '' } = call;
  const response = await fetch(`v1/${path}`, {
    ...{ method, signal, cache: 'no-store', redirect: 'error' },
    headers: {
      ...call.headers,
      authorization: `Bearer ${token}`,
      ...(body !== undefined && { 'content-type': 'application/json' }),
    },
    body: body === undefined ? undefined : JSON.stringify(body),
  });
  noteServerTime(response.headers.get('date'));
  if (response.ok) return response;
  const failure = new Failure(response.status, readError(response.status, await response.text()));
  if (failure.status === 401 && token === session.get().token) signOut(failure.message);
  throw failure;
}

function readError(status: number, text: string): ApiError {
  const answer = parseJson(text) as Partial<ApiError> | null | undefined;
  if (typeof answer?.message === 'string' && typeof answer.fix === 'string') return answer as ApiError;
  const fix = 'Check the proxy or load balancer in front of spec-store.';
  return { code: 'Failed', message: `Something other than Slipway answered, with status ${status}.`, fix };
}

/** The answer is taken on trust, since the server that gives it also gave this program. */
export async function request<Answer>(path: string, call: Call = {}): Promise<Answer> {
  const signal = AbortSignal.any([AbortSignal.timeout(PATIENCE_MS), ...(call.signal ? [call.signal] : [])]);
  return (await (await open(path, { ...call, signal })).json()) as Answer;
}
