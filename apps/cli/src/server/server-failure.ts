import { formatProblem } from '@slipway/cluster-model';
import type { ApiError } from '@slipway/contracts';
import { messageOf } from '@slipway/contracts';
import { Failure } from '../failure';
import { errorCode } from '../input/file-failure';
import { oneLine } from '../terminal/printable';

/** `passing` is worth another try. `absent` is Slipway's own word that there is no such thing, never a proxy's. */
export type ServerFailureKind = 'passing' | 'absent' | 'final';

export class ServerFailure extends Failure {
  constructor(
    readonly kind: ServerFailureKind,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

const NETWORK_CAUSES: Record<string, string> = {
  ECONNREFUSED: 'nothing listens there',
  ECONNRESET: 'the connection was cut',
  EPIPE: 'the connection was cut',
  ENOTFOUND: 'the name does not resolve',
  EAI_AGAIN: 'the name server does not answer',
  EHOSTUNREACH: 'there is no route to it',
  ENETUNREACH: 'there is no route to it',
  ETIMEDOUT: 'it does not answer',
};

export function connectionFailure(server: string, error: unknown): ServerFailure {
  const code = errorCode(error) ?? '';
  const detail = oneLine(messageOf(error));
  const fail = (kind: ServerFailureKind, message: string) => new ServerFailure(kind, message, { cause: error });
  const untrusted = (fix: string) => fail('final', `The certificate of ${server} is not trusted: ${detail}. ${fix}`);

  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') {
    return untrusted('Use the address that the server was given with --advertise.');
  }
  if (code === 'CERT_HAS_EXPIRED' || code === 'CERT_NOT_YET_VALID') {
    return untrusted("Check this machine's clock and the server's.");
  }
  if (/CERT|^UNABLE_TO_|^INVALID_(CA|PURPOSE)$/.test(code)) {
    return untrusted("Give the server's CA with `slipway login --ca-file FILE`, or in SLIPWAY_CA_FILE.");
  }
  if (code === 'EPROTO' || /^(ERR_SSL_|HPE_)/.test(code)) {
    return fail('final', `${server} does not speak HTTPS. Check the port: Slipway's API is on 8443 by default.`);
  }
  const cause = NETWORK_CAUSES[code] ?? detail;
  return fail('passing', `Cannot reach ${server}: ${cause}. Check the address, and that \`slipway serve\` is running.`);
}

/** `error` is missing when the body was not Slipway's. */
export function refusalFailure(server: string, status: number, error: ApiError | undefined): ServerFailure {
  const kind = status >= 500 || status === 429 || status === 408 ? 'passing' : 'final';
  if (error === undefined) {
    const fix = "Check that this is Slipway's address, and any proxy in front of it.";
    return new ServerFailure(kind, `${server} answered HTTP ${status}, and not as Slipway does. ${fix}`);
  }
  if (status === 401) {
    const fix = `Run \`slipway login ${server}\` with a valid one, or correct SLIPWAY_TOKEN.`;
    return new ServerFailure(kind, `${server} refused the token. ${oneLine(error.message)} ${fix}`);
  }
  const lines = error.problems?.length
    ? [...error.problems.map(formatProblem), oneLine(error.fix)]
    : [oneLine(`${error.message} ${error.fix}`)];
  return new ServerFailure(status === 404 && error.code !== 'NoSuchRoute' ? 'absent' : kind, lines.join('\n'));
}

export function misunderstood(server: string): ServerFailure {
  const fix = "Check that this is Slipway's address, and use the CLI of the server's version.";
  return new ServerFailure('final', `The answer from ${server} is not one that this CLI understands. ${fix}`);
}

/** A stream ended without its last line. `outcome` says what that leaves. */
export function cutShort(server: string, outcome: string): ServerFailure {
  return new ServerFailure('passing', `The answer from ${server} was cut short, so ${outcome}. Try again.`);
}
