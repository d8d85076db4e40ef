import type { IncomingMessage } from 'node:http';
import { request } from 'node:https';
import { setTimeout as delay } from 'node:timers/promises';
import { ApiError } from '@slipway/contracts';
import { parseJson } from '@slipway/presentation';
import { printNote } from '../terminal/output';
import type { Login } from './login-file';
import { connectionFailure, refusalFailure, ServerFailure } from './server-failure';

export interface Call {
  readonly method: 'GET' | 'PUT' | 'POST' | 'DELETE';
  readonly path: string;
  readonly body?: unknown;
  readonly headers?: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal;
}

/** A watch stream's heartbeats come well within this. */
const SILENCE_LIMIT_MS = 45_000;
const LONGEST_LIMIT_WAIT_SECONDS = 60;

/** The text of a 2xx answer as it arrives. Anything else is a `ServerFailure`; a redirect is never followed. */
export async function* stream(login: Login, call: Call): AsyncGenerator<string> {
  try {
    yield* await accepted(login, call);
  } catch (error) {
    throw error instanceof ServerFailure ? error : connectionFailure(login.server, error);
  }
}

/** Slipway's own limit refuses before anything is done, so any request may be sent again. A proxy's promises nothing. */
async function accepted(login: Login, call: Call): Promise<AsyncIterable<string>> {
  for (let waitedSeconds = 0; ;) {
    const response = (await open(login, call)).setEncoding('utf8');
    const status = response.statusCode ?? 0;
    if (status >= 200 && status <= 299) return response;
    const error = ApiError.safeParse(parseJson(await join(response))).data;
    const seconds = Math.max(1, Number(response.headers['retry-after'] ?? 1));
    const mayRetry = error?.code === 'TooManyRequests' && waitedSeconds + seconds <= LONGEST_LIMIT_WAIT_SECONDS;
    if (!mayRetry) throw refusalFailure(login.server, status, error);
    if (waitedSeconds === 0) printNote('The token is over its limit of requests. Waiting to try again.');
    await delay(seconds * 1_000, undefined, { signal: call.signal });
    waitedSeconds += seconds;
  }
}

export async function join(chunks: AsyncIterable<string>): Promise<string> {
  let text = '';
  for await (const chunk of chunks) text += chunk;
  return text;
}

function open({ server, token, ca }: Login, call: Call): Promise<IncomingMessage> {
  const { method, path, body, signal } = call;
  const headers = {
    ...call.headers,
    authorization: `Bearer ${token}`,
    ...(body === undefined ? {} : { 'content-type': 'application/json' }),
  };
  // rejectUnauthorized is spelled out so that NODE_TLS_REJECT_UNAUTHORIZED cannot hand the token to a stranger.
  const options = { method, path, headers, ca, signal, agent: false, rejectUnauthorized: true };
  return new Promise((resolve, reject) => {
    const outgoing = request(server, { ...options, timeout: SILENCE_LIMIT_MS }, resolve);
    outgoing.on('timeout', () => outgoing.destroy(Object.assign(new Error('timed out'), { code: 'ETIMEDOUT' })));
    outgoing.on('error', reject);
    outgoing.end(body === undefined ? undefined : JSON.stringify(body));
  });
}
