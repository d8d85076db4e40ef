import { readText } from './files';
import type { Host } from './host';

/** Debian's and Red Hat's. */
const BUNDLES = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt'];

export const readSystemCAs = (host: Host) => BUNDLES.flatMap((path) => readText(host, path) ?? []);
