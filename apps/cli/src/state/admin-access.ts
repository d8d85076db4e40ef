import { existsSync } from 'node:fs';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { BrokerKeys, closeConnections, createCredentials, launchBroker, openConnections } from '@slipway/runtime';
import { awaitLeaders, provision, State, TooFewMembers, WholeStore } from '@slipway/runtime';
import { check, lock } from 'proper-lockfile';
import { Failure } from '../failure';
import { errorCode, fileFailure } from '../input/file-failure';
import { layoutOf, parseBrokerKeys } from '../serve/data-directory';
import { claimDirectory } from '../serve/exclusive-use';
import { readInstallation } from '../serve/installation-file';
import { findNatsServer } from '../serve/nats-binary';
import { printNote } from '../terminal/output';

export interface AccessOptions {
  readonly data: string;
  readonly natsUrl?: string | undefined;
}

export interface Admin {
  readonly state: State;
  readonly store: WholeStore;
  /** The NATS is this command's own, so no service can be running on it. */
  readonly isPrivate: boolean;
  provision(): Promise<void>;
}

type Use<Result> = (admin: Admin) => Promise<Result>;
type Settings = Parameters<typeof openConnections>[1];

const STALE_AFTER_MS = 5_000;

export const readKeyFile = (path: string) =>
  readFile(path, 'utf8').catch((error: unknown) => Promise.reject(fileFailure('read', path, error) as Error));

function abandon(directory: string): never {
  printNote(`The lock on ${directory} was lost. Check that nothing else uses it, and run the command again.`);
  process.exit(1);
}

/** One export, import or rotation at a time: each needs the key files to stay as it found them. */
export async function alone<Result>(directory: string, work: () => Promise<Result>): Promise<Result> {
  const lockfilePath = join(directory, 'state.lock');
  const release = await lock(lockfilePath, {
    lockfilePath,
    realpath: false,
    stale: STALE_AFTER_MS,
    retries: { retries: 14, factor: 1, minTimeout: 500 },
    onCompromised: () => abandon(directory),
  }).catch((error: unknown) => {
    if (errorCode(error) !== 'ELOCKED') throw fileFailure('write', directory, error);
    throw new Failure(`Another export, import or rotation uses ${directory}. Wait until it ends.`);
  });
  return work().finally(release);
}

const isFromNats = (error: unknown): error is Error =>
  error instanceof Error && (error.name === 'NatsError' || error.message.includes('has no leader'));

async function connect(settings: Settings, isPrivate: boolean, replicas: number) {
  const connections = await openConnections('admin', settings);
  return async <Result>(use: Use<Result>): Promise<Result> => {
    const { services } = connections;
    try {
      if (!isPrivate) await awaitLeaders(services);
      const [state, store] = [await State.open(services), await WholeStore.open(services)];
      return await use({ state, store, isPrivate, provision: () => provision(services, { replicas }) });
    } catch (error) {
      if (error instanceof TooFewMembers) throw new Failure(`${error.message}. Then run the command again.`);
      if (!isFromNats(error)) throw error;
      throw new Failure(`NATS failed (${error.message}). Check its servers, and run the command again.`);
    } finally {
      await closeConnections(connections);
    }
  };
}

async function dial(directory: string, keys: BrokerKeys, urls: string, replicas: number) {
  const scratch = await mkdtemp(join(tmpdir(), 'slipway-admin-'));
  const credentials = join(scratch, 'admin.creds');
  try {
    await writeFile(credentials, await createCredentials(keys.services, 'admin'), { mode: 0o600 });
    const ca = layoutOf(directory).ca;
    const settings = { SLIPWAY_NATS_URL: urls, SLIPWAY_NATS_CREDS_FILE: credentials, SLIPWAY_NATS_CA_FILE: ca };
    return await connect(settings, false, replicas);
  } catch (error) {
    const { message } = ((error as Error).cause ?? error) as Error;
    throw new Failure(
      `Cannot use NATS at ${urls} (${message}). Check that it runs with the keys of ${directory}, or give --nats-url.`,
    );
  } finally {
    await rm(scratch, { recursive: true });
  }
}

async function withPrivateBroker<Result>(directory: string, keys: BrokerKeys, use: Use<Result>): Promise<Result> {
  const layout = layoutOf(directory);
  const release = await claimDirectory(directory, () => abandon(directory));
  try {
    const binary = await findNatsServer(directory);
    const broker = await launchBroker({ binary, directory: layout.nats, keys, host: '127.0.0.1', port: 0 });
    try {
      // If this command is killed, whoever claims the directory next stops the server.
      await writeFile(layout.natsPid, String(broker.pid));
      const session = await connect(broker.settingsFor('admin'), true, 1);
      return await session(use);
    } finally {
      await broker.stop();
    }
  } finally {
    await release();
  }
}

/** Reaches the installation's NATS, or runs one on its store while `slipway serve` is stopped. */
export async function withAdmin<Result>(options: AccessOptions, use: Use<Result>, mayCreate = false): Promise<Result> {
  const { data: directory, natsUrl } = options;
  const layout = layoutOf(directory);
  const keys = parseBrokerKeys(layout.brokerKeys, await readKeyFile(layout.brokerKeys));
  const { natsUrls = ['tls://127.0.0.1:4222'], replicas = 1 } = (await readInstallation(directory)) ?? {};
  const urls = natsUrl ?? natsUrls.join(',');
  if (natsUrl !== undefined || replicas > 1) return (await dial(directory, keys, urls, replicas))(use);

  if (await check(directory, { lockfilePath: join(directory, 'serve.lock'), stale: STALE_AFTER_MS })) {
    // The lock may be that of a process that was just killed.
    const session = await dial(directory, keys, urls, replicas).catch(() => undefined);
    if (session) return session(use);
  }
  if (!mayCreate && !existsSync(join(layout.nats, 'jetstream'))) {
    throw new Failure(`${directory} holds no store. Give the installation's directory, or its NATS with --nats-url.`);
  }
  return withPrivateBroker(directory, keys, use);
}
