import * as z from 'zod';

export type Environment = Readonly<Record<string, string | undefined>>;

/** Parses environment variables, naming each one that is missing or wrong. */
export function readSettings<T>(schema: z.ZodType<T>, environment: Environment): T {
  const parsed = schema.safeParse(environment);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) => {
    const name = String(path[0]);
    return environment[name] === undefined ? `${name} is not set` : `${name} is wrong (${message})`;
  });
  throw new Error(`${faults.join('; ')}. docs/deployment.md lists the settings.`);
}

const isServer = (text: string) => {
  const url = text.includes('://') ? text : `nats://${text.trim()}`;
  return URL.canParse(url) && new URL(url).hostname !== '';
};

export const NatsSettings = z.object({
  /** Comma-separated. */
  SLIPWAY_NATS_URL: z
    .string()
    .refine((text) => text.split(',').every(isServer), 'give tls://HOST:PORT, or several with commas'),
  SLIPWAY_NATS_CREDS_FILE: z.string().min(1),
  /** For a service that answers agents. */
  SLIPWAY_NATS_AGENTS_CREDS_FILE: z.string().optional(),
  SLIPWAY_NATS_CA_FILE: z.string().optional(),
});
export type NatsSettings = z.infer<typeof NatsSettings>;

export const LogSettings = z.object({
  SLIPWAY_LOG_LEVEL: z.enum(['debug', 'info', 'warn', 'error', 'silent']).default('info'),
});

export const ServiceSettings = NatsSettings.extend({
  ...LogSettings.shape,
  /** Whether a start waits for NATS and its buckets, or fails without them. */
  SLIPWAY_WAIT_FOR_NATS: z.stringbool().default(false),
  /** Empty counts as not set. */
  SLIPWAY_HEALTH_PORT: z
    .string()
    .refine((text) => /^([1-9]\d*)?$/.test(text) && Number(text) <= 65_535, 'give a port from 1 to 65535')
    .transform((text) => (text ? Number(text) : undefined))
    .optional(),
  // To Node.js an empty host is every interface.
  SLIPWAY_HEALTH_HOST: z.string().min(1, 'give an address, such as 0.0.0.0').default('127.0.0.1'),
});

export type ServiceSettings = z.infer<typeof ServiceSettings>;

/** The service's environment, for settings of its own. Inject it. */
export class Settings {
  constructor(private readonly environment: Environment) {}

  read<T>(schema: z.ZodType<T>): T {
    return readSettings(schema, this.environment);
  }
}
