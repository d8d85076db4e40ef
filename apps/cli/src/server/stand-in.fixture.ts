import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { afterEach } from '@jest/globals';
import { createAuthority, createIdentity } from '@slipway/pki';
import { scratch } from '../cli.fixture';

const servers = [];
afterEach(() => {
  for (const server of servers.splice(0)) server.close().closeAllConnections();
});

export const json =
  (body, status = 200) =>
  (response) =>
    response.writeHead(status).end(JSON.stringify(body));

export const eventLine = (status) => `${JSON.stringify({ event: 'status', status })}\n`;

/** A loopback HTTPS server that plays one answer for each request in turn, for faults that the real one never shows. */
export async function standIn(answers, host = '127.0.0.1') {
  const authority = await createAuthority('stand-in');
  const identity = await createIdentity(authority, { commonName: host, hosts: [host], usages: ['server'] }, 3_600_000);
  const requests = [];
  const server = createServer({ key: identity.privateKey, cert: identity.certificate }, (request, response) => {
    requests.push(`${request.method} ${request.url}`);
    answers[Math.min(requests.length, answers.length) - 1](response);
  });
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const url = `https://127.0.0.1:${(server.address() as any).port}`;
  const caFile = join(scratch(), 'ca.pem');
  writeFileSync(caFile, authority.certificate);
  return {
    server,
    url,
    caFile,
    requests,
    env: { SLIPWAY_SERVER: url, SLIPWAY_TOKEN: 'token', SLIPWAY_CA_FILE: caFile },
  };
}

const textOf = (events) => events.map((event) => `${JSON.stringify(event)}\n\n`).join('');

/** Lines of JSON with heartbeats between them, and then the answer's end. */
export const lines =
  (...events) =>
  (response) =>
    response.end(textOf(events));

/** The same, with the connection cut in place of the end. */
export const cutAfter =
  (...events) =>
  (response) =>
    response.write(textOf(events), () => response.destroy());

export const NOT_FOUND = json({ code: 'NotFound', message: 'There is no such thing.', fix: 'Check the name.' }, 404);
