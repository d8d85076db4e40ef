import { closeSync, openSync, readSync, statSync } from 'node:fs';
import type { LogLine } from '@slipway/contracts';
import * as z from 'zod';
import type { Host } from '../host/host';
import { lineOf, type Page, PAGE_BYTES, PAGE_LINES, type PageRequest } from './page';

export interface LogFile {
  /** On this host. */
  readonly path: string;
  readonly source: string;
  /** It stays the same when the file is rotated. */
  readonly id: string;
  readonly size: number;
  readonly writtenAtMs: number;
}

const NEWLINE = 10;
/** The cursor names each. */
const MOST_FILES = 32;
/** A line without its end, such as a question that nobody answers, is taken once the file has rested this long. */
const AT_REST_MS = 3_000;
const Offsets = z.record(z.string(), z.int().nonnegative());

/** As a container runtime writes it: the time, the stream, whether the line is whole, and the text. */
const CONTAINER_LINE = /^(\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)) std(?:out|err) [FP] ?(.*)$/s;

export function findLogFile(host: Host, path: string, source: string): LogFile[] {
  const stats = statSync(host.path(path), { throwIfNoEntry: false });
  if (!stats?.isFile()) return [];
  const id = `${stats.ino}-${Math.floor(stats.birthtimeMs)}`;
  return [{ path: host.path(path), source, id, size: stats.size, writtenAtMs: stats.mtimeMs }];
}

function readRange({ path }: LogFile, from: number, to: number): Buffer {
  const [descriptor, buffer] = [openSync(path, 'r'), Buffer.allocUnsafe(to - from)];
  try {
    return buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, from));
  } finally {
    closeSync(descriptor);
  }
}

/** Where the last `wanted` whole lines begin, and how many there are. */
function findTail(file: LogFile, wanted: number): { offset: number; lines: number } {
  let ends = 0;
  for (let to = file.size; to > 0; to -= 16_384) {
    const from = Math.max(0, to - 16_384);
    const bytes = readRange(file, from, to);
    for (let at = bytes.length - 1; at >= 0; at--) {
      if (bytes[at] === NEWLINE && ends++ === wanted) return { offset: from + at + 1, lines: wanted };
    }
  }
  return { offset: 0, lines: ends };
}

function startOfTail(oldestFirst: readonly LogFile[], tail: number): Record<string, number> {
  let wanted = tail;
  const starts = oldestFirst.toReversed().map((file) => {
    const { offset, lines } = findTail(file, wanted);
    wanted -= lines;
    return [file.id, offset] as const;
  });
  return Object.fromEntries(starts);
}

function toLine({ source, writtenAtMs }: LogFile, raw: string): LogLine {
  const [, time = '', text = ''] = CONTAINER_LINE.exec(raw) ?? [];
  const atMs = Date.parse(time);
  return Number.isNaN(atMs) ? lineOf(writtenAtMs, source, raw) : lineOf(atMs, source, text);
}

/** Reads one source's files as one log. */
export function readLogFiles(found: readonly LogFile[], { tail, cursor }: Omit<PageRequest, 'unit'>): Page {
  const files = found.toSorted((a, b) => a.writtenAtMs - b.writtenAtMs).slice(-MOST_FILES);
  const starts = cursor === undefined ? startOfTail(files, tail) : Offsets.parse(JSON.parse(cursor));
  const lines: LogLine[] = [];
  let [room, more] = [PAGE_BYTES, false];
  const offsets = files.map((file) => {
    // A file that is shorter than it was has been emptied.
    const start = (starts[file.id] ?? 0) <= file.size ? (starts[file.id] ?? 0) : 0;
    const bytes = more ? Buffer.alloc(0) : readRange(file, start, Math.min(file.size, start + room));
    const isAtRest = start + bytes.length === file.size && Date.now() - file.writtenAtMs > AT_REST_MS;
    let used = 0;
    while (lines.length < PAGE_LINES) {
      const found = bytes.indexOf(NEWLINE, used);
      // A line that fills a whole page is taken in pieces.
      const takesRest = (used === 0 && bytes.length === PAGE_BYTES) || (isAtRest && used < bytes.length);
      const end = found < 0 && takesRest ? bytes.length : found;
      if (end < 0) break;
      lines.push(toLine(file, bytes.toString('utf8', used, end)));
      used = Math.min(end + 1, bytes.length);
    }
    more ||= start + bytes.length < file.size || (lines.length === PAGE_LINES && used < bytes.length);
    room -= used;
    return [file.id, start + used] as const;
  });
  return { lines, cursor: JSON.stringify(Object.fromEntries(offsets)), more };
}
