import { readProperties } from '../properties';
import type { Session } from '../session';
import type { Ref } from '../soap/ref';

/** As VMware Tools tell it. Without them, all but `toolsRunning` is empty or out of date. */
export interface Guest {
  readonly toolsRunning: boolean;
  readonly hostName: string | undefined;
  /** IPv4 only. */
  readonly addresses: string[];
  /** The networks of NICs whose cable is out. */
  readonly disconnected: string[];
}

const PATHS = ['toolsRunningStatus', 'hostName', 'ipAddress', 'net'].map((field) => `guest.${field}`);

export async function readGuest(session: Session, ref: Ref, signal?: AbortSignal): Promise<Guest> {
  const values = await readProperties(session, ref, PATHS, signal);
  const textOf = (field: string) => values.get(`guest.${field}`)?.content || undefined;
  const toolsRunning = ['guestToolsRunning', 'guestToolsExecutingScripts'].includes(textOf('toolsRunningStatus') ?? '');
  const nics = toolsRunning ? (values.get('guest.net')?.children ?? []) : [];
  const addresses = [
    textOf('ipAddress') ?? '',
    ...nics.flatMap((nic) => nic.all('ipAddress').map(({ content }) => content)),
  ];
  return {
    toolsRunning,
    hostName: textOf('hostName')?.slice(0, 253),
    addresses: [...new Set(addresses.filter((address) => /^[\d.]{7,15}$/.test(address)))].slice(0, 16),
    disconnected: nics.flatMap((nic) => (nic.text('connected') === 'false' ? (nic.text('network') ?? []) : [])),
  };
}
