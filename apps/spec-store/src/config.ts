import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Keyring, type Settings } from '@slipway/runtime';
import * as z from 'zod';
import type { RequestLimit } from './access/token-bucket';

const path = z.string().min(1);
const seconds = z.coerce.number().int().positive();

const Environment = z.object({
  SLIPWAY_LISTEN_HOST: z.string().default('127.0.0.1'),
  SLIPWAY_LISTEN_PORT: z.coerce.number().int().min(1).max(65_535).default(8_443),
  SLIPWAY_ADVERTISE_URL: z.url({ protocol: /^https$/ }),
  SLIPWAY_ADVERTISE_NATS_URL: z.string().min(1),
  SLIPWAY_TLS_CA_FILE: path,
  SLIPWAY_TLS_CERT_FILE: path,
  SLIPWAY_TLS_KEY_FILE: path,
  SLIPWAY_MASTER_KEY_FILE: path,
  SLIPWAY_KEY_COPY_DIR: path,
  SLIPWAY_AGENTS_SEED_FILE: path,
  SLIPWAY_AGENT_FILE: path,
  SLIPWAY_CONSOLE_DIR: path.default(fileURLToPath(new URL('console', import.meta.url))),
  SLIPWAY_ADMIN_TOKEN_FILE: path,
  SLIPWAY_ENROLMENT_SECONDS: seconds.default(1_800),
  SLIPWAY_AGENT_IDENTITY_SECONDS: seconds.default(7 * 86_400),
  SLIPWAY_TOKEN_REQUESTS_PER_SECOND: z.coerce.number().positive().default(50),
  SLIPWAY_TOKEN_REQUEST_BURST: z.coerce.number().int().positive().default(500),
});

const readText = (file: string) => readFileSync(file, 'utf8');

/** spec-store's settings, with their files read. docs/deployment.md describes each. */
export class Config {
  readonly listen: { readonly host: string; readonly port: number };
  readonly advertised: { readonly url: string; readonly natsUrls: string[] };
  readonly tls: { readonly ca: string; readonly cert: string; readonly key: string };
  readonly masterKeys: Keyring;
  readonly keyCopyDirectory: string;
  readonly agentsSeed: string;
  readonly agentFile: string;
  readonly consoleDirectory: string;
  readonly adminTokenFile: string;
  readonly enrolmentLifetimeMs: number;
  readonly agentIdentityLifetimeMs: number;
  readonly requestLimit: RequestLimit;

  constructor(settings: Settings) {
    const env = settings.read(Environment);
    this.listen = { host: env.SLIPWAY_LISTEN_HOST, port: env.SLIPWAY_LISTEN_PORT };
    this.advertised = { url: env.SLIPWAY_ADVERTISE_URL, natsUrls: env.SLIPWAY_ADVERTISE_NATS_URL.split(',') };
    this.tls = {
      ca: readText(env.SLIPWAY_TLS_CA_FILE),
      cert: readText(env.SLIPWAY_TLS_CERT_FILE),
      key: readText(env.SLIPWAY_TLS_KEY_FILE),
    };
    this.masterKeys = new Keyring(env.SLIPWAY_MASTER_KEY_FILE);
    this.keyCopyDirectory = env.SLIPWAY_KEY_COPY_DIR;
    this.agentsSeed = readText(env.SLIPWAY_AGENTS_SEED_FILE).trim();
    this.agentFile = env.SLIPWAY_AGENT_FILE;
    this.consoleDirectory = env.SLIPWAY_CONSOLE_DIR;
    this.adminTokenFile = env.SLIPWAY_ADMIN_TOKEN_FILE;
    this.enrolmentLifetimeMs = env.SLIPWAY_ENROLMENT_SECONDS * 1_000;
    this.agentIdentityLifetimeMs = env.SLIPWAY_AGENT_IDENTITY_SECONDS * 1_000;
    this.requestLimit = { perSecond: env.SLIPWAY_TOKEN_REQUESTS_PER_SECOND, burst: env.SLIPWAY_TOKEN_REQUEST_BURST };
  }
}
