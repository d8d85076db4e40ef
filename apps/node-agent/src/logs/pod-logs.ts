import { listDirectory } from '../host/files';
import type { Host } from '../host/host';
import { findLogFile, type LogFile } from './log-files';

const POD_LOGS = '/var/log/pods';

/** The run's number, and a date once kubelet has rotated it. Older ones are compressed, and are not read. */
const LOG_FILE = /^\d+\.log(\.[\d-]+)?$/;

/** kubelet names a static pod after its Node, and its folder `<namespace>_<name>_<UID>`, where the UID is a bare hash. */
function foldersOf(host: Host, machine: string): { folder: string; pod: string }[] {
  return listDirectory(host, POD_LOGS).flatMap((folder) => {
    const [, name = '', uid = ''] = folder.split('_');
    const isStatic = name.endsWith(`-${machine}`) && !uid.includes('-');
    return isStatic ? [{ folder: `${POD_LOGS}/${folder}`, pod: name.slice(0, -machine.length - 1) }] : [];
  });
}

export const listStaticPods = (host: Host, machine: string) =>
  [...new Set(foldersOf(host, machine).map(({ pod }) => pod))].sort();

/** Of every run of each container. A sidecar's source is `<pod>/<container>`. */
export function findPodLogs(host: Host, machine: string, pods: readonly string[]): LogFile[] {
  return foldersOf(host, machine)
    .filter(({ pod }) => pods.includes(pod))
    .flatMap(({ folder, pod }) =>
      listDirectory(host, folder).flatMap((container) => {
        const source = pod.startsWith(container) ? pod : `${pod}/${container}`;
        const names = listDirectory(host, `${folder}/${container}`).filter((name) => LOG_FILE.test(name));
        return names.flatMap((name) => findLogFile(host, `${folder}/${container}/${name}`, source));
      }),
    );
}
