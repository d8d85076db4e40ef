export const REMOVED = 'REMOVED-BY-SLIPWAY';

export type Redact = (text: string) => string;

/** A shorter value is removed only where it stands alone, or it would take parts of ordinary words with it. */
const STANDS_ANYWHERE = 8;

/** What a secret looks like, whoever made it. The first group stays. */
const SHAPES = [
  /()-----BEGIN [A-Z ]{0,32}(?:PRIVATE KEY|SEED)-----[^]*?(?:-----END [A-Z ]{1,48}-----|$)/g,
  // A line of PEM or of an OpenSSH key by itself, which hex is not.
  /^(\s*)(?![\da-f]{64}\s*$)(?:[A-Za-z\d+/]{64}|[A-Za-z\d+/]{70})\s*$/g,
  /(\bclient-key-data"?: ?"?)[A-Za-z\d+/=]+/g,
  /()\beyJ[\w-]{8,4096}\.[\w-]{8,16384}\.[\w-]{8,4096}/g,
  /()\bS[UAO][A-Z2-7]{56}\b/g,
  // Enrolment tokens and distress keys.
  /\b([\da-f-]{36}\.[a-z\d-]{1,63}\.(?:\d{1,15}\.)?)[\w-]{43}/g,
  /(\b(?:Bearer|Basic) )(?=[A-Za-z]{0,256}[\d+/=._~-]|[a-z]{0,256}[A-Z])[\w+/=.~-]{8,}/g,
  /(:\/\/[^\s/:@]{1,256}:)[^\s/@]{1,1024}(?=@)/g,
  /((?:passw(?:or)?d|passphrase|token|secret|secret[_-]?(?:access[_-]?)?key|api[_-]?key)\\?["']?(?:=|(?<=["'])\s?:\s?))(?:\\?"[^"\n]*"|'[^'\n]*'|[^\s,;&"']+)/gi,
  /((?:passw(?:or)?d|passphrase): |--(?:password|passphrase|token|api-key) (?!-))\S+/gi,
  // With a digit, since a sentence may go on after "token:".
  /((?:token|secret|api[_-]?key): )(?=\S{0,256}\d)\S{8,}/gi,
];

const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

/** As programs print it. A log has a value of several lines one line at a time. */
function formsOf(value: string): string[] {
  const lines = value.includes('\n') ? value.split('\n').filter((line) => line.trim().length >= STANDS_ANYWHERE) : [];
  const whole = Buffer.from(value);
  const encoded = [JSON.stringify(value).slice(1, -1), encodeURIComponent(whole.toString()), whole.toString('base64')];
  return [value, ...lines, ...encoded].map((form) => form.trim()).filter((form) => form !== '');
}

/** Removes these values, and whatever has the shape of a secret. */
export function buildRedaction(values: readonly string[]): Redact {
  const forms = [...new Set(values.flatMap(formsOf))].sort((a, b) => b.length - a.length);
  const long = forms.filter(({ length }) => length >= STANDS_ANYWHERE);
  const short = forms.slice(long.length).map(escaped).join('|');
  const alone = new RegExp(`(?<![A-Za-z\\d])(?:${REMOVED}|${short || REMOVED})(?![A-Za-z\\d])`, 'g');
  return (text) => {
    const withoutLong = long.reduce((rest, form) => rest.replaceAll(form, REMOVED), text);
    return SHAPES.reduce((rest, shape) => rest.replace(shape, `$1${REMOVED}`), withoutLong.replace(alone, REMOVED));
  };
}
