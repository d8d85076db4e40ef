import { agentLogPage, agentLogSources, CLOUD_INIT, JOURNAL, LogUnit } from '@slipway/contracts';
import type { Host } from '../host/host';
import type { Link } from '../link/link';
import type { Orders } from '../state/orders';
import { readJournal } from './journal';
import { findLogFile, readLogFiles } from './log-files';
import type { Page, PageRequest } from './page';
import { findPodLogs, listStaticPods } from './pod-logs';

const CLOUD_INIT_OUTPUT = '/var/log/cloud-init-output.log';
const OWN_UNITS = ['slipway-bootstrap', 'slipway-agent'];

const isUnit = (name: string) => LogUnit.safeParse(name).success;

/** `etcd` stands for all of `etcd-main` and `etcd-events`. */
export function readPage(host: Host, machine: string, request: PageRequest): Promise<Page> | Page {
  const { unit } = request;
  if (unit === CLOUD_INIT) return readLogFiles(findLogFile(host, CLOUD_INIT_OUTPUT, CLOUD_INIT), request);
  const isNamed = (pod: string) => pod === unit || (unit === 'etcd' && pod.startsWith('etcd-'));
  const pods = unit === JOURNAL ? [] : listStaticPods(host, machine).filter(isNamed);
  // A pod may get its first log while it is being followed.
  if (pods.length > 0 || request.cursor?.startsWith('{'))
    return readLogFiles(findPodLogs(host, machine, pods), request);
  return readJournal(host, request);
}

/** Lets spec-store read this machine's logs. None of it needs kubelet or an API server. */
export function answerQuestions(host: Host, link: Link, orders: Orders): void {
  link.answer(agentLogPage, (request, machine) => readPage(host, machine, request));
  link.answer(agentLogSources, (_request, machine) => {
    const { units = [], hooks = [] } = orders.bundle ?? {};
    const names = [...units.map(({ name }) => name), ...hooks].map((name) => name.replace(/\.service$/, ''));
    return {
      sources: [CLOUD_INIT, JOURNAL, ...listStaticPods(host, machine).filter(isUnit)].slice(0, 64),
      units: [...new Set([...OWN_UNITS, ...names.filter(isUnit)])].slice(0, 256),
    };
  });
}
