import { join } from 'node:path';
import {
  chromiumBinary,
  hostTool,
  kubernetesBinaries,
  natsServer,
  prepareVcenter,
  seaweedBinary,
} from '@slipway/testbed';
import { type MirroredFile, mirroredFiles } from './mirrors/files';
import { registryContent } from './mirrors/registry-content';
import { say } from './report';
import { baseSystem } from './template/base-system';
import { templateLayers } from './template/template';

/** Everything that the lab needs from outside, as paths in the cache. */
export interface Assets {
  readonly templates: Readonly<Record<string, readonly string[]>>;
  readonly files: readonly MirroredFile[];
  readonly registryContent: string;
  readonly programs: Readonly<Record<'ip' | 'nspawn' | 'registry' | 'natsServer' | 'kubectl', string>>;
}

export async function prepareAssets(): Promise<Assets> {
  // Under a stricter mask, only root could read the guests' and images' directories.
  process.umask(0o022);
  const [templates, programs] = await Promise.all([
    announced("the guests' Debian 12", templateLayers()),
    announced('Kubernetes, NATS, SeaweedFS and the vCenter simulator', preparePrograms()),
  ]);
  const system = await baseSystem();
  const [files, content] = await Promise.all([
    announced("the file server's contents", mirroredFiles(system)),
    announced("the registry's images", registryContent(system)),
  ]);
  return { templates, files, registryContent: content, programs };
}

export const prepareBrowser = () => announced('Chromium', chromiumBinary());

async function preparePrograms(): Promise<Assets['programs']> {
  const [ip, nspawn, registry, nats, kubernetes] = await Promise.all([
    hostTool('ip'),
    hostTool('systemd-nspawn'),
    hostTool('docker-registry'),
    natsServer(),
    kubernetesBinaries(),
    prepareVcenter(),
    seaweedBinary(),
  ]);
  const kubectl = join(kubernetes, 'kubectl');
  return { ip: ip.command, nspawn: nspawn.command, registry: registry.command, natsServer: nats, kubectl };
}

async function announced<T>(what: string, work: Promise<T>): Promise<T> {
  const notice = setTimeout(() => say(`Preparing ${what}. This is cached for next time.`), 3000);
  return work.finally(() => clearTimeout(notice));
}
