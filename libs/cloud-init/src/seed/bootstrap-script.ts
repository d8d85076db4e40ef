import { digestOf, nodeFiles, proxyFor, proxyOf } from '@slipway/cluster-model';
import { posix } from 'node:path';
import type { SeedInput } from './input';
import { AGENT_UNIT, SEED_PATHS } from './paths';
import { shellWord } from './shell-word';

/** Values reach the script only as quoted assignments above this text, which is the same for every machine. */
const BODY = String.raw`
# fail CODE MESSAGE ADVICE
fail() {
  printf '%s %s\n' "$2" "$3" >&2
  if [ -f "$distress" ]; then /bin/sh "$distress" "$1" "$2" "$root" || true; fi
  exit 1
}

# openssl uses the processor's SHA instructions, which makes it several times as fast.
hash_of() {
  { openssl dgst -sha256 -r <"$1" 2>/dev/null || sha256sum <"$1"; } | cut -d ' ' -f 1
}

# fetch NAME URL SHA256 FILE ADVICE [CURL_OPTION...]
fetch() {
  name=$1 url=$2 wanted=$3 file=$4 advice=$5
  shift 5
  why=$(curl --disable --fail --silent --show-error --globoff --connect-timeout 10 --speed-limit 1024 --speed-time 30 \
    --output "$file" "$@" --url "$url" 2>&1) ||
    fail DownloadFailed "Cannot fetch $name from $url: $(printf %s "$why" | sed '1!d; s/ after [0-9]* ms//')." "$advice"
  found=$(hash_of "$file")
  [ "$found" = "$wanted" ] ||
    fail ChecksumMismatch "Refusing $name from $url: its SHA-256 is $found, not $wanted." "$advice"
}

# A power cut leaves the whole file or none of it.
put() {
  chmod "$1" "$2"
  sync "$2"
  mv -f "$2" "$3"
  sync "$(dirname "$3")"
}

install_node() {
  if [ -x "$node" ] && [ -e "$downloads/$node_sha256" ]; then return; fi
  for cas in "$root/etc/ssl/certs/ca-certificates.crt" "$root/etc/pki/tls/certs/ca-bundle.crt" "$mirror_cas"; do
    if [ -s "$cas" ]; then cat "$cas" && echo; fi
  done >"$work/cas.crt"
  if [ -n "$no_proxy_list" ]; then set -- --proxy "$node_proxy" --noproxy "$no_proxy_list"; fi
  fetch Node.js "$node_url" "$node_sha256" "$work/node.tar.gz" \
    "Check the spec's assets.fileRepository, assets.fileHashes, trustedCAs and egressProxy." \
    --location --cacert "$work/cas.crt" "$@"
  tar -xzOf "$work/node.tar.gz" "$node_member" >"$work/node" ||
    fail DownloadFailed "Cannot unpack $node_member from $node_url." 'Check that the disk has room.'
  put 755 "$work/node" "$node"
  : >"$downloads/$node_sha256"
}

install_agent() {
  if [ -f "$agent" ] && [ "$(hash_of "$agent")" = "$agent_sha256" ]; then return; fi
  # Beside --cacert, curl still trusts its built-in CA directory, unless it is given another.
  mkdir "$work/no-cas"
  fetch 'the agent' "$agent_url" "$agent_sha256" "$work/agent" \
    'Check that this machine can reach the address given to "slipway serve --advertise".' \
    --noproxy '*' --proto =https --cacert "$server_ca" --capath "$work/no-cas"
  put 644 "$work/agent" "$agent"
}

# Clones of a template that kept its machine-id would all share it, and nothing on a clone shows whether it did.
replace_machine_id() {
  id_file=$root/etc/machine-id
  if [ "$(cat "$id_file" 2>/dev/null)" = "$machine_id" ]; then return; fi
  # systemd mounts over the file only when it has made a new ID itself.
  if mountpoint -q "$id_file"; then return; fi
  echo "$machine_id" >"$id_file.new"
  put 444 "$id_file.new" "$id_file"
  if [ -f "$root/var/lib/dbus/machine-id" ]; then ln -sf /etc/machine-id "$root/var/lib/dbus/machine-id"; fi
  # journalctl looks only under the current ID.
  systemctl --no-block try-restart systemd-journald.service
}

for program in curl tar gzip sha256sum; do
  command -v "$program" >/dev/null ||
    fail TemplateUnfit "The template has no $program." 'Install it there and replace this machine.'
done

work=$(dirname "$agent")/.fetching
rm -rf "$work"
mkdir -p "$work" "$(dirname "$node")" "$downloads"
trap 'rm -rf "$work"' EXIT

replace_machine_id

install_node &
node_job=$!
install_agent &
agent_job=$!
status=0
wait "$node_job" || status=1
wait "$agent_job" || status=1
[ "$status" = 0 ] || exit 1

systemctl --no-reload enable "$agent_unit"
systemctl --no-block start "$agent_unit"
`;

/** A POSIX shell script that installs Node.js and the agent. Its optional argument stands for the root directory. */
export function buildBootstrapScript({ document, machine, vmUuid, enrolment }: SeedInput): string {
  const { nodejs } = nodeFiles(document.cluster);
  const proxy = proxyOf(document.cluster.spec);
  const values = {
    node_url: nodejs.target,
    // Decided here, since curl before 7.86 cannot match a CIDR. The list is for where a redirect leads.
    node_proxy: proxyFor(new URL(nodejs.target), proxy) ?? '',
    no_proxy_list: proxy?.noProxy.join(',') ?? '',
    node_sha256: nodejs.sha256,
    node_member: `${posix.basename(nodejs.source, '.tar.gz')}/bin/node`,
    agent_url: `${enrolment.serverUrl.replace(/\/+$/, '')}/v1/agent/${enrolment.agentDigest}`,
    agent_sha256: hexOf(enrolment.agentDigest),
    agent_unit: AGENT_UNIT,
    machine_id: hexOf(digestOf({ machine, vmUuid })).slice(0, 32),
  };
  const { node, agent, downloads, distress, serverCa, mirrorCas } = SEED_PATHS;
  const paths = { node, agent, downloads, distress, server_ca: serverCa, mirror_cas: mirrorCas };
  return [
    '#!/bin/sh',
    'set -eu',
    'root=${1:-}',
    ...Object.entries(values).map(([name, value]) => `${name}=${shellWord(value)}`),
    ...Object.entries(paths).map(([name, path]) => `${name}=$root${shellWord(path)}`),
    BODY,
  ].join('\n');
}

function hexOf(digest: string): string {
  const [, hex] = /^sha256:([0-9a-f]{64})$/.exec(digest) ?? [];
  if (hex === undefined) throw new Error(`${JSON.stringify(digest)} is not a digest of the form sha256:<hex>`);
  return hex;
}
