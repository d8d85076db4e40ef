import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { encodeAccount, encodeOperator, encodeUser } from '@nats-io/jwt';
import { type Assignment, type Bundle, digestOf } from '@slipway/cluster-model';
import {
  agentPermissions,
  EnrolRequest,
  NodeReport,
  nodeWakeSubject,
  Refusal,
  renewalText,
  RenewRequest,
} from '@slipway/contracts';
import { createAuthority, createIdentity } from '@slipway/pki';
import { eventually, freePorts, natsServer } from '@slipway/testbed';
import { connect, jwtAuthenticator, nkeys } from 'nats';
import { startAgent } from './agent.module';
import { assignmentOf, DAY_MS, issue } from './apply/pass.fixture';
import { ScratchHost } from './host/scratch-host.fixture';
import { ENROLMENT_PATH } from './link/identity';

/** Slipway as an agent sees it: enrolment over HTTPS, and responders behind a real nats-server that checks JWTs. */
export async function startSlipway({ natsHosts = ['127.0.0.1'], identityMs = DAY_MS } = {}) {
  const cluster = randomUUID();
  const ca = await createAuthority('test Slipway');
  const serving = (hosts: string[]) => createIdentity(ca, { commonName: 'slipway', hosts, usages: ['server'] }, DAY_MS);
  const [httpsPort, natsPort] = await freePorts(2);
  const [operator, account] = [nkeys.createOperator(), nkeys.createAccount()];
  const disk = new ScratchHost();
  const natsIdentity = await serving(natsHosts);
  disk.write('tls.pem', natsIdentity.certificate + natsIdentity.privateKey);
  const config = {
    listen: `127.0.0.1:${natsPort}`,
    tls: { cert_file: disk.path('tls.pem'), key_file: disk.path('tls.pem') },
    operator: await encodeOperator('test', operator),
    resolver: 'MEMORY',
    resolver_preload: {
      [account.getPublicKey()]: await encodeAccount('agents', account, { limits: UNLIMITED }, { signer: operator }),
    },
  };
  disk.write('nats.conf', JSON.stringify(config, undefined, 2));
  const program = await natsServer();
  const startNats = () => spawn(program, ['-c', disk.path('nats.conf')], { stdio: 'ignore' });
  let nats = startNats();

  const keys = new Map<string, string>();
  const seen = { enrolments: [] as string[], renewals: 0, loseReplies: 0 };
  async function identify(path: string, body: unknown) {
    let machine: string;
    if (path === '/v1/enrol') {
      const { token, publicKey } = EnrolRequest.parse(body);
      machine = token;
      seen.enrolments.push(publicKey);
      if (!keys.has(machine)) keys.set(machine, publicKey);
    } else {
      const request = RenewRequest.parse(body);
      machine = request.machine;
      const signature = Buffer.from(request.signature, 'base64');
      if (!nkeys.fromPublic(keys.get(machine)).verify(Buffer.from(renewalText(request)), signature)) return undefined;
      seen.renewals += 1;
    }
    const { publish, subscribe } = agentPermissions({ cluster, machine });
    const [now, rights] = [Date.now(), { pub: { allow: publish }, sub: { allow: subscribe } }];
    const jwt = await encodeUser(machine, keys.get(machine)!, account, rights, {
      exp: Math.ceil((now + identityMs) / 1000),
    });
    const [issuedAt, expiresAt] = [now, now + identityMs].map((ms) => new Date(ms).toISOString());
    return { cluster, machine, natsUrls: [`tls://127.0.0.1:${natsPort}`], jwt, issuedAt, expiresAt };
  }
  const { certificate: cert, privateKey: key } = await serving(['127.0.0.1']);
  const https = createServer({ cert, key }, async (request, response) => {
    const identity = await identify(request.url!, await json(request));
    if (seen.loseReplies-- > 0) response.destroy();
    else response.writeHead(identity ? 200 : 403).end(JSON.stringify(identity));
  }).listen(httpsPort, '127.0.0.1');

  const user = nkeys.createUser();
  const authenticator = jwtAuthenticator(await encodeUser('services', user, account), user.getSeed());
  const tls = { ca: ca.certificate, checkServerIdentity: () => undefined };
  const services = await eventually(() =>
    connect({ port: natsPort, tls, authenticator, reconnectTimeWait: 50, maxReconnectAttempts: -1 }),
  );
  const machines = new Map<string, { bytes: Buffer; assignment: Assignment; report?: NodeReport; syncs: number }>();
  /** A kit that is a `Refusal` is refused. */
  const backups = { kit: undefined as any, restoreKit: undefined as any, wanted: [] as string[] };
  const clock = { aheadMs: 0 };
  services.subscribe('node.v1.*.*.*', {
    callback: async (_error, message) => {
      const [name, verb] = message.subject.split('.').slice(3);
      if (verb === 'wake') return;
      const [machine, body] = [machines.get(name!)!, message.json<any>()];
      const answer = (value: unknown) => message.respond(JSON.stringify({ outcome: 'ok', value }));
      if (verb === 'credentials') answer(await issue(body));
      else if (verb === 'backup-kit' || verb === 'restore-kit') {
        const kit = verb === 'backup-kit' ? backups.kit : backups.restoreKit;
        const bytes = Buffer.from(JSON.stringify(kit));
        const data = bytes.subarray(body.offset, body.offset + 1_000).toString('base64');
        if (kit instanceof Refusal) message.respond(JSON.stringify({ outcome: 'refused', trouble: kit.trouble }));
        else answer(verb === 'backup-kit' ? { digest: digestOf(bytes), size: bytes.length, data } : kit);
      } else if (verb === 'bundle') {
        answer({
          size: machine.bytes.length,
          data: machine.bytes.subarray(body.offset, body.offset + 4_000).toString('base64'),
        });
      } else {
        Object.assign(machine, { report: NodeReport.parse(body.report), syncs: machine.syncs + 1 });
        // Long enough that only an event can cause the next sync.
        answer({
          assignment: machine.assignment,
          syncAfterMs: 600_000,
          backupsWanted: backups.wanted,
          now: new Date(Date.now() + clock.aheadMs).toISOString(),
        });
      }
    },
  });
  await services.flush();

  const agents = new Set<{ close(): Promise<void> }>();
  const stopNats = async () => void (nats.kill() && (await once(nats, 'exit')));
  return {
    seen,
    backups,
    clock,
    stopNats,
    startNats: () => void (nats = startNats()),
    addMachine(name: string, host: ScratchHost, bundle: Bundle, first: Partial<Assignment> = {}) {
      const bytes = Buffer.from(JSON.stringify({ format: 1, ...bundle }));
      const assignment = assignmentOf({ machine: name, address: host.address, bundle: digestOf(bytes), ...first });
      const state = { bytes, assignment, report: undefined as NodeReport | undefined, syncs: 0 };
      machines.set(name, state);
      const serverUrl = `https://127.0.0.1:${httpsPort}`;
      host.write(ENROLMENT_PATH, JSON.stringify({ serverUrl, caCertificate: ca.certificate, token: name }));
      return Object.assign(state, {
        host,
        async boot() {
          const agent = await startAgent(host);
          agents.add(agent);
          return agent;
        },
        assign(changes: object) {
          state.assignment = { ...state.assignment, ...changes };
          services.publish(nodeWakeSubject({ cluster, machine: name }));
        },
      });
    },
    async stop() {
      await Promise.all([...agents].map((agent) => agent.close()));
      await services.close();
      https.close().closeAllConnections();
      await stopNats();
    },
  };
}

const UNLIMITED = { conn: -1, subs: -1, data: -1, payload: -1, wildcards: true };
