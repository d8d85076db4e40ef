import { API_SERVER_PORT } from '@slipway/cluster-model';
import { messageOf } from '@slipway/contracts';
import type { Credentials } from '../credentials/credentials';
import type { Host } from '../host/host';
import { httpsCall } from '../link/https-call';
import { Loop } from '../loop/loop';
import { Pace } from '../loop/pace';
import type { Orders } from '../state/orders';
import type { Progress } from '../state/progress';
import type { Status } from './status';

/** Why the API server is not ready, or nothing when it is. It refuses anonymous callers, so this calls as kubelet. */
export async function checkApiServer(url: string, credentials: Credentials, signal: AbortSignal) {
  try {
    const trust = credentials.trust('kubernetes-ca', 'kubelet-client');
    const { status } = await httpsCall(new URL('/readyz', url).href, { ...trust, timeoutMs: 3_000, signal });
    return status === 200 ? undefined : `${url}/readyz answers ${status}`;
  } catch (error) {
    return messageOf(error);
  }
}

/** Watches this machine's own API server, at the address where Slipway's services will dial it. */
export class ApiServerWatch {
  readonly loop = new Loop({
    turn: (signal) => this.look(signal),
    failed: () => this.status.observe({ apiServerReady: false }),
    maxBackoffMs: 5_000,
  });
  private readonly pace = new Pace(5_000);

  constructor(
    private readonly host: Host,
    private readonly orders: Orders,
    private readonly progress: Progress,
    private readonly credentials: Credentials,
    private readonly status: Status,
  ) {
    status.changed.add(this.loop.nudge);
  }

  private async look(signal: AbortSignal): Promise<number> {
    const address = this.orders.current?.assignment.address;
    if (address === undefined || !this.orders.bundle?.runsApiServer || !this.progress.value.podsReleased) return 60_000;
    const fault = await checkApiServer(`https://${address}:${API_SERVER_PORT}`, this.credentials, signal);
    const isNews = this.status.observe({ apiServerReady: fault === undefined });
    if (isNews)
      this.host.log(fault === undefined ? 'The API server is ready' : `The API server is not ready: ${fault}`);
    return this.pace.restMs(fault !== undefined);
  }
}
