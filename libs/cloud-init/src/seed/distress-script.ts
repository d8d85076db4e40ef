import type { SeedEnrolment } from './input';
import { SEED_PATHS } from './paths';
import { shellWord } from './shell-word';

const BODY = String.raw`
# send CODE MESSAGE [CURL_OPTION...]
send() {
  code=$1 message=$(printf %s "$2" | head -c 1500 | base64 | tr -d '\n')
  shift 2
  printf '{"key":"%s","code":"%s","message":"%s","clock":%s}' "$key" "$code" "$message" "$(date +%s)" |
    curl --disable --fail --silent --globoff --noproxy '*' --proto =https --max-time 5 --output /dev/null \
      --data-binary @- "$@" --url "$url"
}

send "$1" "$2" --cacert "$server_ca" --capath "$(dirname "$server_ca")/no-cas"
# A wrong clock fails every certificate. Whoever answers now is told only that, and is not listened to.
[ $? = 60 ] || exit 0
send SlipwayUntrusted "It cannot verify Slipway's certificate." --insecure || true
`;

/** A POSIX shell script, `distress.sh CODE MESSAGE [ROOT]`, that tells Slipway why this machine cannot report. */
export function buildDistressScript({ serverUrl }: SeedEnrolment, key: string): string {
  return [
    '#!/bin/sh',
    'set -u',
    `key=${shellWord(key)}`,
    `url=${shellWord(`${serverUrl.replace(/\/+$/, '')}/v1/distress`)}`,
    `server_ca=\${3:-}${shellWord(SEED_PATHS.serverCa)}`,
    BODY,
  ].join('\n');
}
