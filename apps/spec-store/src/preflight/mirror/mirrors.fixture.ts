import { spawn } from 'node:child_process';
import { createHash, sign, X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll } from '@jest/globals';
import { createAuthority, createIdentity } from '@slipway/pki';
import { freePorts, hostTool, runHostTool, until } from '@slipway/testbed';

export const LOGIN = { username: 'puller', password: 'p:ä ss' };
export const BASIC = `Basic ${Buffer.from(`${LOGIN.username}:${LOGIN.password}`).toString('base64')}`;
export const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

const MANIFEST = 'application/vnd.oci.image.manifest.v1+json';

/** Two real registries over one store, `basic` and `bearer`, and any further servers, on loopback under one CA. */
class Mirrors {
  private readonly stops = [];
  private home;
  private identity;
  ca;
  basic;
  bearer;
  /** The `authorization` of each request to the token service. */
  tokenRequests = [];

  async start() {
    Object.assign(process.env, { no_proxy: '*', NO_PROXY: '*' });
    this.home = mkdtempSync(join(tmpdir(), 'slipway-mirrors-'));
    const authority = await createAuthority('mirrors');
    this.ca = authority.certificate;
    this.identity = await createIdentity(authority, { commonName: 'a', hosts: ['127.0.0.1'], usages: ['server'] }, 1e7);

    const salt = `$2b$04$${'a'.repeat(21)}e`;
    const bcrypt = await runHostTool('perl', ['-e', 'print crypt(<STDIN>, $ARGV[0])', salt], { input: LOGIN.password });
    const path = this.file('htpasswd', `${LOGIN.username}:${bcrypt.stdout}\n`);
    const realm = `https://${await this.serve((incoming, response) => this.issueToken(incoming, response))}/token`;
    const token = { realm, service: 'mirror', issuer: 'test', rootcertbundle: this.file('ca.crt', this.ca) };
    this.basic = await this.startRegistry({ htpasswd: { realm: 'test', path } });
    this.bearer = await this.startRegistry({ token });
  }

  async stop() {
    await Promise.all(this.stops.map((stop) => stop()));
    rmSync(this.home, { recursive: true });
  }

  /** Gives its `host:port`. */
  async serve(handler) {
    const server = createServer({ cert: this.identity.certificate, key: this.identity.privateKey }, handler);
    this.stops.push(() => server.close().closeAllConnections());
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return `127.0.0.1:${(server.address() as any).port}`;
  }

  /** Gives the manifest's digest. */
  async push(repository, tag) {
    const base = `https://${this.basic}/v2/${repository}`;
    const config = JSON.stringify({ architecture: 'amd64', os: 'linux', repository });
    const digest = `sha256:${sha256(config)}`;
    const { headers } = await this.call('POST', `${base}/blobs/uploads/`);
    await this.call('PUT', `${headers.location}&digest=${digest}`, config);
    const described = { mediaType: 'application/vnd.oci.image.config.v1+json', digest, size: config.length };
    const manifest = JSON.stringify({ schemaVersion: 2, mediaType: MANIFEST, config: described, layers: [] });
    await this.call('PUT', `${base}/manifests/${tag}`, manifest);
    return `sha256:${sha256(manifest)}`;
  }

  private call(method, url, body?): Promise<any> {
    const headers = { authorization: BASIC, 'content-type': MANIFEST };
    return new Promise((resolve, reject) => {
      request(url, { method, ca: this.ca, headers, agent: false }, (response) => resolve(response.resume()))
        .on('error', reject)
        .end(body);
    });
  }

  private file(name, text) {
    writeFileSync(join(this.home, name), text);
    return join(this.home, name);
  }

  private async startRegistry(auth) {
    const addr = `127.0.0.1:${(await freePorts(1))[0]}`;
    const tls = {
      certificate: this.file('tls.crt', this.identity.certificate),
      key: this.file('tls.key', this.identity.privateKey),
    };
    const storage = { filesystem: { rootdirectory: join(this.home, 'store') } };
    const config = this.file('registry.yml', JSON.stringify({ version: 0.1, storage, http: { addr, tls }, auth }));
    const child = spawn((await hostTool('docker-registry')).command, ['serve', config], { stdio: 'ignore', env: {} });
    const ended = once(child, 'exit');
    this.stops.push(() => child.kill() && ended);
    await until(() => this.call('GET', `https://${addr}/v2/`).catch(() => false));
    return addr;
  }

  /** The login may pull from every repository but those named `private`. */
  private issueToken({ url, headers }, response) {
    this.tokenRequests.push(headers.authorization);
    if (headers.authorization !== BASIC) return response.writeHead(401).end();
    const query = new URL(url, 'https://127.0.0.1').searchParams;
    const [type, name] = query.get('scope').split(':');
    const access = name.includes('private') ? [] : [{ type, name, actions: ['pull'] }];
    const x5c = [new X509Certificate(this.identity.certificate).raw.toString('base64')];
    const claims = { iss: 'test', aud: query.get('service'), exp: Math.floor(Date.now() / 1000) + 600, access };
    const signed = [{ typ: 'JWT', alg: 'ES256', x5c }, claims]
      .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
      .join('.');
    const signature = sign('sha256', Buffer.from(signed), { key: this.identity.privateKey, dsaEncoding: 'ieee-p1363' });
    response.end(JSON.stringify({ token: `${signed}.${signature.toString('base64url')}` }));
  }
}

export function useMirrors() {
  const mirrors = new Mirrors();
  beforeAll(() => mirrors.start(), 300_000);
  afterAll(() => mirrors.stop());
  return mirrors;
}
