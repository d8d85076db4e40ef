import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { connect } from 'node:tls';
import { paths } from '../layout';
import { SLIPWAY_URL } from '../network';

const LOOPBACK = '127.0.0.1';
const USUAL_PORT = 8480;

/** A socket stays in the network in which it was made. This one, handed to the supervisor, is the lab's only way in. */
export async function openConsolePort(): Promise<Server> {
  const listen = async (port: number) => {
    const server = createServer((early) => early.destroy());
    await once(server.listen(port, LOOPBACK), 'listening');
    return server;
  };
  return listen(USUAL_PORT).catch(() => listen(0));
}

/** In the supervisor. It is plain HTTP outside, so that a browser has no certificate to warn of. Returns the address. */
export async function forwardConsolePort(): Promise<string> {
  const [, server] = (await once(process, 'message')) as [unknown, Server];
  server.on('connection', (browser) => {
    browser.on('error', () => browser.destroy());
    forward(browser).catch(() => browser.destroy());
  });
  return `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/`;
}

async function forward(browser: Socket): Promise<void> {
  const { hostname, port } = new URL(SLIPWAY_URL);
  const slipway = connect({ host: hostname, port: Number(port), ca: await readFile(join(paths.data, 'ca.crt')) });
  await pipeline(browser.setNoDelay(), slipway.setNoDelay(), browser);
}
