import { JOURNAL, type LogLine } from '@slipway/contracts';
import { type Host, outputOf } from '../host/host';
import { lineOf, type Page, type PageRequest } from './page';

const FIELDS = ['MESSAGE', 'SYSLOG_IDENTIFIER', '_COMM'];
/** Most of it is cursors and field names. journald cuts a line at 48 KiB, so some entry is always whole. */
const PAGE_CHARACTERS = 400_000;

type Entry = Readonly<Record<string, unknown>>;

/** A value that is not plain text comes as bytes, and a repeated field as a list. */
function textOf(value: unknown): string | undefined {
  if (!Array.isArray(value)) return typeof value === 'string' ? value : undefined;
  return value.every((item) => typeof item === 'number') ? Buffer.from(value).toString() : value.map(textOf).join(' ');
}

function toLine(entry: Entry): LogLine {
  const source = textOf(entry.SYSLOG_IDENTIFIER) ?? textOf(entry._COMM) ?? JOURNAL;
  return lineOf(Number(entry.__REALTIME_TIMESTAMP) / 1_000, source, textOf(entry.MESSAGE) ?? '');
}

export async function readJournal(host: Host, { unit, tail, cursor }: PageRequest): Promise<Page> {
  const argv = [
    // The first seconds were logged under the template's machine-id, which only --merge reads.
    ...['journalctl', '--merge', '--quiet', '--all', '--output=json', `--output-fields=${FIELDS.join(',')}`],
    ...(unit === JOURNAL ? [] : [`--unit=${unit}`]),
    // With no tail, one entry is still read, for its cursor.
    cursor === undefined ? `--lines=${Math.max(1, tail)}` : `--after-cursor=${cursor}`,
  ];
  const output = await outputOf(host, argv, { enoughCharacters: PAGE_CHARACTERS, timeoutMs: 8_000 });
  const whole = output.split('\n').slice(0, -1);
  const entries = whole.map((line) => JSON.parse(line) as Entry);
  const more = output.length >= PAGE_CHARACTERS;
  if (more && entries.length === 0) return skipEntry(host, argv);
  const lines = cursor === undefined && tail === 0 ? [] : entries.map(toLine);
  return { lines, cursor: textOf(entries.at(-1)?.__CURSOR), more };
}

/** A program that talks to journald itself can log more than a page at once. Without --all, that message is left out. */
async function skipEntry(host: Host, argv: readonly string[]): Promise<Page> {
  const brief = argv.filter((word) => word !== '--all');
  const [first = ''] = (await outputOf(host, brief, { enoughCharacters: 65_536, timeoutMs: 8_000 })).split('\n');
  const entry = JSON.parse(first) as Entry;
  return {
    lines: [toLine({ ...entry, MESSAGE: '(a message too long to read)' })],
    cursor: textOf(entry.__CURSOR),
    more: true,
  };
}
