import { writeFile } from 'node:fs/promises';
import { SERVICES } from '@slipway/contracts';
import { type Broker, type BrokerKeys, createLog, launchBroker, type Log, LogSettings } from '@slipway/runtime';
import { Failure } from '../failure';
import { refuseOtherAddress, refuseUnfinishedImport } from '../state/import-note';
import { builtFile } from './built-file';
import { type Layout, layoutOf, prepareKeys } from './data-directory';
import { claimDirectory } from './exclusive-use';
import { healthSettings } from './health-ports';
import { findNatsServer } from './nats-binary';
import { readInstallation, warnOfMove, writeInstallation } from './installation-file';
import { startServiceProcess } from './service-process';
import { type Process, supervise } from './supervise';

export interface Installation {
  readonly directory: string;
  /** What machines and users call it. Undefined means loopback only. */
  readonly advertise: string | undefined;
  readonly port: number;
  readonly natsPort: number;
  /** The first of one for each service. */
  readonly healthPort?: number | undefined;
}

const LOOPBACK = '127.0.0.1';

const hostOf = ({ advertise }: Installation) => advertise ?? LOOPBACK;
const urlOf = (installation: Installation) => `https://${hostOf(installation)}:${installation.port}`;

function listenHostOf({ advertise = LOOPBACK }: Installation): string {
  if (advertise === 'localhost') return LOOPBACK;
  return advertise === LOOPBACK ? LOOPBACK : '0.0.0.0';
}

async function startBroker(installation: Installation, layout: Layout, keys: BrokerKeys, log: Log): Promise<Broker> {
  const broker = await launchBroker({
    binary: await findNatsServer(installation.directory),
    directory: layout.nats,
    keys,
    host: listenHostOf(installation),
    port: installation.natsPort,
    tls: { certificateFile: layout.certificate, keyFile: layout.key, caFile: layout.ca },
    onLog: (line) => log[/\[(ERR|FTL|WRN)]/.test(line) ? 'warn' : 'debug']({ process: 'nats-server' }, line),
  }).catch((error: unknown) => {
    const { message } = error as Error;
    throw new Failure(message.includes('address already in use') ? `${message}. Choose another --nats-port.` : message);
  });
  await writeFile(layout.natsPid, String(broker.pid));
  return broker;
}

const specStoreSettings = (installation: Installation, layout: Layout) => ({
  SLIPWAY_LISTEN_HOST: listenHostOf(installation),
  SLIPWAY_LISTEN_PORT: String(installation.port),
  SLIPWAY_ADVERTISE_URL: urlOf(installation),
  SLIPWAY_ADVERTISE_NATS_URL: `tls://${hostOf(installation)}:${installation.natsPort}`,
  SLIPWAY_TLS_CA_FILE: layout.ca,
  SLIPWAY_TLS_CERT_FILE: layout.certificate,
  SLIPWAY_TLS_KEY_FILE: layout.key,
  SLIPWAY_MASTER_KEY_FILE: layout.masterKey,
  SLIPWAY_KEY_COPY_DIR: layout.keyCopies,
  SLIPWAY_AGENTS_SEED_FILE: layout.agentsSeed,
  SLIPWAY_AGENT_FILE: builtFile('node-agent.mjs'),
  SLIPWAY_ADMIN_TOKEN_FILE: layout.adminToken,
});

/** An empty store under a deployment's keys would pass for that deployment, with every cluster gone. */
async function refuseDeployment(directory: string): Promise<void> {
  if (((await readInstallation(directory))?.replicas ?? 1) === 1) return;
  throw new Failure(
    `\`slipway setup\` made ${directory} for a NATS cluster, which holds the state. Run \`slipway serve SERVICE\` (docs/deployment.md), or give another directory with --data.`,
  );
}

function describe({ directory, advertise, port, natsPort }: Installation): Promise<void> {
  const natsUrls = [`tls://${LOOPBACK}:${natsPort}`];
  return writeInstallation(directory, { advertise, port, natsPort, natsUrls, replicas: 1 });
}

function announce(installation: Installation, layout: Layout): void {
  const url = urlOf(installation);
  const lines = [
    `Slipway is serving at ${url}`,
    `Log in with: slipway login ${url} --ca-file ${layout.ca} --token-file ${layout.adminToken}`,
    `The console is at ${url}/ and takes the same token.`,
    ...(installation.advertise ? [] : ['It listens on loopback only. Give --advertise HOST so that VMs can reach it.']),
  ];
  process.stdout.write(`${lines.join('\n')}\n`);
}

function logLevel(): string {
  const level = LogSettings.safeParse(process.env).data?.SLIPWAY_LOG_LEVEL;
  if (level) return level;
  throw new Failure('SLIPWAY_LOG_LEVEL is wrong. Give debug, info, warn, error or silent.');
}

/** Runs NATS and one replica of each service until a signal comes. */
export async function serveAll(installation: Installation): Promise<void> {
  const log = createLog('serve', logLevel());
  const layout = layoutOf(installation.directory);
  await refuseDeployment(installation.directory);
  let end: (failure?: Failure) => void = () => undefined;
  const ended = new Promise<Failure | undefined>((resolve) => (end = resolve));
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => end());

  const lost = new Failure(`The lock on ${installation.directory} was lost. Check that no other server uses it.`);
  const release = await claimDirectory(installation.directory, () => end(lost));
  const services: Process[] = [];
  let nats: Process | undefined;
  try {
    await refuseUnfinishedImport(installation.directory);
    await refuseOtherAddress(installation.directory, installation);
    const keys = await prepareKeys(layout, [hostOf(installation), 'localhost', LOOPBACK]);
    warnOfMove(await readInstallation(installation.directory), installation);
    await describe(installation);
    let broker: Broker;
    const restartBroker = async () => (broker = await startBroker(installation, layout, keys, log));
    nats = await supervise('nats-server', restartBroker, log);

    const starts = SERVICES.map(async (name) => {
      const own = {
        ...healthSettings(installation.healthPort, name),
        ...(name === 'spec-store' ? specStoreSettings(installation, layout) : {}),
      };
      services.push(
        await supervise(name, () => startServiceProcess(name, { ...broker.settingsFor(name), ...own }), log),
      );
    });
    await Promise.allSettled(starts);
    await Promise.all(starts);

    announce(installation, layout);
    const failure = await ended;
    if (failure) throw failure;
  } finally {
    await Promise.all(services.map((service) => service.stop()));
    await nats?.stop();
    await release();
  }
}
