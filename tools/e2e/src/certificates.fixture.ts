import { spawn } from 'node:child_process';
import { createAuthority, createIdentity } from '@slipway/pki';
import { eventually, LAB, lab } from './lab.fixture';

const SHOW = `
const show = (target) => new Promise((resolve, reject) => {
  const [host, port] = target.split(':');
  const socket = require('node:tls').connect({ host, port, rejectUnauthorized: false }, () => {
    const { serialNumber, valid_to } = socket.getPeerCertificate();
    resolve([target, { serial: serialNumber, expiresAtMs: Date.parse(valid_to) }]);
    socket.destroy();
  }).on('error', reject);
});
Promise.all(process.argv.slice(1).map(show)).then((all) => console.log(JSON.stringify(Object.fromEntries(all))));`;

/** By address and port, the certificates that these machines' kubelets, API servers and etcd members present. */
export async function servedBy(machines): Promise<Record<string, { serial: string; expiresAtMs: number }>> {
  const targets = machines.flatMap(({ address, group }) =>
    (group === 'control-plane' ? [10250, 6443, 2379, 2380] : [10250]).map((port) => `${address}:${port}`),
  );
  // A renewal restarts kubelet, whose port is closed meanwhile.
  return JSON.parse(await eventually(() => lab(['run', process.execPath, '-e', SHOW, ...targets]), 15_000));
}

const [HOST, PORT, GROUP] = ['10.77.0.1', 9443, 'echo.slipway.test'];

const ECHO = `
process.stdin.once('data', (tls) => {
  require('node:https').createServer({ ...JSON.parse(tls), requestCert: true, rejectUnauthorized: false }, (request, response) => {
    const expiresAtMs = Date.parse(request.socket.getPeerCertificate().valid_to);
    const list = { kind: 'APIResourceList', apiVersion: 'v1', groupVersion: '${GROUP}/v1', resources: [], expiresAtMs };
    response.writeHead(request.url.startsWith('/apis/${GROUP}/v1') ? 200 : 404, { 'content-type': 'application/json' });
    response.end(JSON.stringify(list));
  }).listen(${PORT}, '${HOST}');
}).on('end', () => process.exit());`;

/** An aggregated API. At `path` it tells when the front-proxy certificate of the API server that asked expires. */
export async function startEchoApi(cluster) {
  const subject = { commonName: GROUP, usages: ['server' as const] };
  const { certificate, privateKey } = await createIdentity(await createAuthority('echo'), subject, 86_400_000);
  const child = spawn(process.execPath, [LAB, 'run', process.execPath, '-e', ECHO], {
    stdio: ['pipe', 'ignore', 'inherit'],
  });
  child.stdin.write(JSON.stringify({ cert: certificate, key: privateKey }));
  const service = { name: 'echo', namespace: 'default' };
  const items = [
    { apiVersion: 'v1', kind: 'Service', metadata: service, spec: { type: 'ExternalName', externalName: HOST } },
    {
      apiVersion: 'apiregistration.k8s.io/v1',
      kind: 'APIService',
      metadata: { name: `v1.${GROUP}` },
      spec: {
        ...{ group: GROUP, version: 'v1', groupPriorityMinimum: 1, versionPriority: 1, insecureSkipTLSVerify: true },
        service: { ...service, port: PORT },
      },
    },
  ];
  await cluster.kubectl(['create', '-f', '-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  return { path: `/apis/${GROUP}/v1`, stop: () => child.stdin.end() };
}
