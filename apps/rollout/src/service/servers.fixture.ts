import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { connect as connectTls, createServer } from 'node:tls';
import { afterAll, beforeAll } from '@jest/globals';
import { createUser } from '@nats-io/jwt';
import { API_SERVER_PORT } from '@slipway/cluster-model';
import {
  nodeInbox,
  nodeSubject,
  nodeSync,
  nodeWakeSubject,
  openEnvelope,
  rolloutCertificate,
  serviceInbox,
} from '@slipway/contracts';
import { KubeClient } from '@slipway/kube';
import { createIdentity, signCertificate } from '@slipway/pki';
import { createBrokerKeys, launchBroker, signAgentJwt, startService } from '@slipway/runtime';
import { freePorts, natsServer, startApiServer } from '@slipway/testbed';
import { connect, credsAuthenticator, jwtAuthenticator } from 'nats';
import { RolloutModule } from './rollout.module';

const HOUR_MS = 3_600_000;
const ROLLOUT_USER = { commonName: 'slipway:rollout', usages: ['client'] } as const;

/** rollout dials port 6443 of a machine's address, so the real API server is relayed there, on an address of loopback. */
async function relay(api, authority) {
  const address = `127.${randomInt(1, 255)}.${randomInt(1, 255)}.1`;
  const front = await createIdentity(authority, { commonName: 'api', hosts: [address], usages: ['server'] }, HOUR_MS);
  const back = await createIdentity(authority, ROLLOUT_USER, HOUR_MS);
  const tlsOf = ({ certificate, privateKey }) => ({ ca: api.ca, cert: certificate, key: privateKey });
  const server = createServer({ ...tlsOf(front), requestCert: true }, (socket) => {
    const upstream = connectTls({ ...tlsOf(back), host: '127.0.0.1', port: Number(new URL(api.url).port) });
    pipeline(socket, upstream, socket, () => undefined);
  });
  await once(server.listen(API_SERVER_PORT, address), 'listening');
  return { address, server };
}

/** Two replicas of rollout, a real nats-server and a real API server. */
export function useServers() {
  const keys = createBrokerKeys();
  const stops = [];
  const context: any = {};

  const dial = async (authenticator, inboxPrefix) => {
    const connection = await connect({ servers: `127.0.0.1:${context.broker.port}`, authenticator, inboxPrefix });
    stops.push(() => connection.close());
    return connection;
  };

  context.connectAgent = async (ref) => {
    const user = createUser();
    const jwt = await signAgentJwt(keys.agents, ref, user.getPublicKey(), new Date(Date.now() + HOUR_MS));
    const connection = await dial(jwtAuthenticator(jwt, user.getSeed()), nodeInbox(ref));
    const agent = {
      wakes: 0,
      async sync(report) {
        const reply = await connection.request(nodeSubject(ref, 'sync'), JSON.stringify({ report }), {
          timeout: 30_000,
        });
        return openEnvelope(nodeSync, reply.json());
      },
    };
    connection.subscribe(nodeWakeSubject(ref), { callback: () => agent.wakes++ });
    await connection.flush();
    return agent;
  };

  async function issueCertificates(authority) {
    const credentials = await readFile(context.broker.settingsFor('spec-store').SLIPWAY_NATS_CREDS_FILE);
    const store = await dial(credsAuthenticator(credentials), serviceInbox('spec-store'));
    const callback = async (_error, message) => {
      const issued = await signCertificate(authority, message.json().publicKey, ROLLOUT_USER, HOUR_MS);
      message.respond(JSON.stringify({ outcome: 'ok', value: { ca: authority.certificate, ...issued } }));
    };
    store.subscribe(rolloutCertificate.subject, { callback });
    await store.flush();
  }

  beforeAll(async () => {
    const directory = await mkdtemp(join(tmpdir(), 'slipway-rollout-'));
    stops.push(() => rm(directory, { recursive: true }));
    const api = await startApiServer();
    stops.push(() => api.stop());
    const broker = await launchBroker({ binary: await natsServer(), directory, keys, host: '127.0.0.1', port: 0 });
    stops.push(() => broker.stop());
    const authority = { certificate: api.ca, privateKey: api.caKey };
    const { address, server } = await relay(api, authority);
    const admin = new KubeClient({
      servers: [api.url],
      ca: api.ca,
      certificate: api.clientCertificate,
      key: api.clientKey,
    });
    stops.push(
      () => admin.close(),
      () => server.close(),
    );
    Object.assign(context, { api, broker, admin, address, state: await broker.openState() });
    await issueCertificates(authority);

    const environment = { ...broker.settingsFor('rollout'), SLIPWAY_LOG_LEVEL: 'error' };
    context.healthPorts = await freePorts(2);
    for (const port of context.healthPorts) {
      const own = { ...environment, SLIPWAY_HEALTH_PORT: String(port) };
      const service = await startService({ name: 'rollout', module: RolloutModule }, own);
      stops.push(() => service.stop());
    }
  }, 600_000);

  afterAll(async () => {
    for (const stop of stops.toReversed()) await stop();
  });
  return context;
}
