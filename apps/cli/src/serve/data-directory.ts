import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createAuthority, createIdentity } from '@slipway/pki';
import { BrokerKeys, createBrokerKeys } from '@slipway/runtime';
import writeFileAtomic from 'write-file-atomic';
import { Failure } from '../failure';

/** The key lies beside the CA's, so a short life would protect nothing and could only cause an outage. */
const SERVER_LIFETIME_MS = 10 * 365 * 86_400_000;

export function layoutOf(directory: string) {
  const at = (name: string) => join(directory, name);
  return {
    ca: at('ca.crt'),
    caKey: at('ca.key'),
    certificate: at('server.crt'),
    key: at('server.key'),
    adminToken: at('admin.token'),
    masterKey: at('master.key'),
    brokerKeys: at('nats-keys.json'),
    agentsSeed: at('nats-agents.seed'),
    keyCopies: at('cluster-keys'),
    nats: at('nats'),
    natsPid: at('nats.pid'),
  };
}
export type Layout = ReturnType<typeof layoutOf>;

const write = (path: string, text: string, mode = 0o600) => writeFileAtomic(path, text, { mode });

/** Once there is state, a missing key is never made again: machines and sealed records depend on the old one. */
async function createLastingKeys(layout: Layout): Promise<void> {
  if (existsSync(layout.nats)) {
    const missing = [layout.ca, layout.caKey, layout.masterKey, layout.brokerKeys].filter((path) => !existsSync(path));
    if (missing.length === 0) return;
    throw new Failure(`The data directory has state but lacks ${missing.join(', ')}. Put that back from a backup.`);
  }
  const keep = (path: string, text: string) => (existsSync(path) ? undefined : write(path, text));
  await keep(layout.masterKey, `${randomBytes(32).toString('base64')}\n`);
  await keep(layout.adminToken, `${randomBytes(32).toString('hex')}\n`);
  await keep(layout.brokerKeys, JSON.stringify(createBrokerKeys()));
  if (existsSync(layout.ca) && existsSync(layout.caKey)) return;
  const authority = await createAuthority('Slipway CA');
  await write(layout.caKey, authority.privateKey);
  await write(layout.ca, authority.certificate, 0o644);
}

/** A parser's own message would name no file, and might quote a key. */
export function parseBrokerKeys(path: string, text: string): BrokerKeys {
  try {
    return BrokerKeys.parse(JSON.parse(text));
  } catch {
    throw new Failure(`${path} is damaged. Put it back from a backup.`);
  }
}

/** Makes a new installation's keys, and at every start a server certificate for the hosts given. */
export async function prepareKeys(layout: Layout, hosts: readonly string[]): Promise<BrokerKeys> {
  await createLastingKeys(layout);
  const authority = {
    certificate: await readFile(layout.ca, 'utf8'),
    privateKey: await readFile(layout.caKey, 'utf8'),
  };
  const server = await createIdentity(
    authority,
    { commonName: 'slipway', hosts, usages: ['server'] },
    SERVER_LIFETIME_MS,
  ).catch(() => {
    throw new Failure(`${layout.ca} or ${layout.caKey} is damaged. Put them back from a backup.`);
  });
  await write(layout.key, server.privateKey);
  await write(layout.certificate, server.certificate, 0o644);

  const keys = parseBrokerKeys(layout.brokerKeys, await readFile(layout.brokerKeys, 'utf8'));
  await write(layout.agentsSeed, keys.agents);
  return keys;
}
