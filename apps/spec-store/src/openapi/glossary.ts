export const INTRODUCTION = `Slipway turns one YAML spec into Kubernetes clusters on vSphere.

An operation's \`x-least-role\` is the least role that may call it, and \`x-audit-action\` its name in the audit log.
A later server may add fields to an answer and kinds of event to a stream, so pass over those that you do not know.`;

export const REFUSALS: Record<number, { readonly name: string; readonly description: string }> = {
  400: { name: 'BadRequest', description: 'A parameter, a condition or the body is not valid.' },
  401: { name: 'Unauthenticated', description: 'The token is missing, unknown, expired or revoked.' },
  403: { name: 'Forbidden', description: "The token's role or clusters fall short, or a machine's proof is refused." },
  404: { name: 'NotFound', description: 'There is no such thing.' },
  409: { name: 'Conflict', description: 'The present state does not allow it.' },
  412: { name: 'Stale', description: 'The condition does not hold. Nothing was stored.' },
  413: { name: 'TooLarge', description: 'The body is over its limit.' },
  422: { name: 'InvalidSpec', description: 'The spec is refused, with its `problems`. Nothing was stored.' },
  429: { name: 'TooManyRequests', description: 'The token is over its limit of requests. Nothing was done.' },
  500: { name: 'Failed', description: 'The server failed, or a stored record is damaged.' },
  502: { name: 'Unreachable', description: "The backup store or the machine's agent does not answer." },
};

export const PARAMETERS: Partial<Record<string, string>> = {
  name: 'A DNS name in lower case.',
  machine: "The machine's name, as the cluster's status gives it.",
  generation: "The revision's number.",
  id: "The token's ID.",
  digest: "The program's SHA-256, as the machine's ISO gives it.",
  uid: "Refuse unless the name is still this cluster's.",
  limit: 'How many of the newest to give.',
  cluster: "Only this cluster's entries.",
  since: 'Only entries from this time on.',
  until: 'Only entries up to this time.',
  follow: 'Keep sending what is new, in place of an `end` event.',
  tail: "How many of each source's last lines to begin with.",
  unit: 'A systemd unit, a static pod, `cloud-init` or `journal`. By default all sources, merged by time.',
  timeoutSeconds: 'How long to wait for the backup.',
  prefer: 'With `processing`, interim 102 answers keep the connection open.',
  'If-Match': '`"UID:GENERATION"`: only if the cluster is still at the `base` of a plan. `*`: only if it exists.',
  'If-None-Match': '`*`: only if there is no cluster of that name. Not together with If-Match.',
};
