import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { request } from 'node:https';
import { join } from 'node:path';
import { afterAll } from '@jest/globals';
import { closeConnections, LASTING_STORES, openConnections } from '@slipway/runtime';
import { natsServer, until } from '@slipway/testbed';
import { CLI, isolated, scratch } from '../cli.fixture';

const running = new Set<any>();
afterAll(() => Promise.all([...running].map((child) => child.stop())));

/** A directory that holds nothing but the nats-server to run on it. */
export async function newDirectory() {
  const data = join(scratch(), 'data');
  mkdirSync(join(data, 'bin'), { recursive: true, mode: 0o700 });
  symlinkSync(await natsServer(), join(data, 'bin/nats-server'));
  return data;
}

/** Runs the built command until it says that it serves. */
export async function serve(args, env = {}) {
  const child = spawn(process.execPath, [CLI, 'serve', ...args], { env: { ...process.env, ...isolated(env) } });
  const exited = once(child, 'exit');
  const server = { log: '', exited, stop: () => (child.kill(), exited) };
  running.add(server);
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (server.log += text));
  const isUp = () => server.log.includes(args[0] === '--data' ? 'Slipway is serving' : '"started"');
  await until(() => isUp() || child.exitCode !== null);
  if (!isUp()) throw new Error(server.log);
  return server;
}

export const read = (data, file) => readFileSync(join(data, file), 'utf8');

export function callApi(data, port, method, path, body?) {
  const headers = { authorization: `Bearer ${read(data, 'admin.token').trim()}` };
  return new Promise<any>((resolve, reject) => {
    const options = { method, headers, ca: read(data, 'ca.crt'), agent: false };
    request(`https://127.0.0.1:${port}${path}`, options, async (response) => {
      const text = Buffer.concat(await response.toArray()).toString();
      if (response.statusCode < 300) resolve(JSON.parse(text));
      else reject(new Error(text));
    })
      .on('error', reject)
      .end(JSON.stringify(body));
  });
}

export const natsSettings = (data, natsPort, user) => ({
  SLIPWAY_NATS_URL: `tls://127.0.0.1:${natsPort}`,
  SLIPWAY_NATS_CA_FILE: join(data, 'ca.crt'),
  SLIPWAY_NATS_CREDS_FILE: join(data, `nats/${user}.creds`),
});

export async function connectedAs(user, settings, use) {
  const connections = await openConnections(user, settings);
  return use(connections.services).finally(() => closeConnections(connections));
}

/** Applies changes as an import would, to plain maps. */
export async function contentsAfter(changes) {
  const contents = Object.fromEntries(LASTING_STORES.map(({ stream }) => [stream, {}]));
  for await (const { stream, key, data, headers } of changes) {
    if (stream === undefined) continue;
    if (data === undefined) delete contents[stream][key];
    else contents[stream][key] = [typeof data === 'string' ? data : Buffer.from(data).toString('base64'), headers];
  }
  return contents;
}
