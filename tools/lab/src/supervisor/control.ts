import { once } from 'node:events';
import { createServer, type IncomingMessage, request } from 'node:http';
import { json } from 'node:stream/consumers';
import type { SimulatedVm, Vcenter } from '@slipway/testbed';
import type { GuestStatus } from '../guests/guest';
import { paths } from '../layout';
import { messageOf } from '../report';

export interface SupervisorStatus {
  readonly vcenter: Pick<Vcenter, 'url' | 'thumbprint' | 'certificate' | 'datastoreDir'>;
  readonly servicesRunning: boolean;
  /** On the host's loopback. Absent in a lab that an older build started. */
  readonly consoleUrl?: string;
  readonly guests: readonly GuestStatus[];
}

/** What commands may ask of the supervisor. */
export interface Control {
  status(): Promise<SupervisorStatus>;
  vms(): Promise<SimulatedVm[]>;
  checkRequests(): ReturnType<Vcenter['checkRequests']>;
  guest(name: string): Promise<GuestStatus>;
  powerCut(name: string): Promise<GuestStatus>;
  restorePower(name: string): Promise<GuestStatus>;
  setDatastore(state: string): Promise<void>;
  stopServices(): Promise<void>;
  replaceServices(stagedBuild: string): Promise<void>;
}

type Result<M extends keyof Control> = Awaited<ReturnType<Control[M]>>;

class NotRunning extends Error {
  constructor() {
    super('No lab is running. Start one with: npm run -s lab -- up');
  }
}

/** Listens on a socket in the state directory, which only root can enter. */
export async function serveControl(control: Control): Promise<void> {
  const answer = async (incoming: IncomingMessage) => {
    const { method, argument } = (await json(incoming)) as { method: keyof Control; argument: string };
    return { result: await control[method](argument) };
  };
  const server = createServer((incoming, response) => {
    void answer(incoming)
      .catch((error: unknown) => ({ error: messageOf(error) }))
      .then((body) => response.end(JSON.stringify(body)));
  });
  await once(server.listen(paths.control), 'listening');
}

export async function ask<M extends keyof Control>(
  method: M,
  ...[argument]: Parameters<Control[M]>
): Promise<Result<M>> {
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request({ socketPath: paths.control, method: 'POST', agent: false, signal: AbortSignal.timeout(300_000) }, resolve)
      .once('error', (error: NodeJS.ErrnoException) =>
        reject(['ENOENT', 'ECONNREFUSED', 'ECONNRESET', 'EPIPE'].includes(error.code ?? '') ? new NotRunning() : error),
      )
      .end(JSON.stringify({ method, argument }));
  });
  const body = (await json(response)) as { result: Result<M>; error?: string };
  if (body.error !== undefined) throw new Error(body.error);
  return body.result;
}

export function statusIfRunning(): Promise<SupervisorStatus | undefined> {
  return ask('status').catch((error: unknown) => {
    if (error instanceof NotRunning) return undefined;
    throw error;
  });
}
