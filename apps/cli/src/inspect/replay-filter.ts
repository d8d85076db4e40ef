import type { LogLine } from '@slipway/contracts';

/** cloud-init's output has only the time of its last write, so the same line comes again with another time. */
const keyOf = ({ at, source, text }: LogLine) => JSON.stringify([source, source === 'cloud-init' ? '' : at, text]);

/** A new connection begins with each source's last lines. This lets through only those that are news. */
export class ReplayFilter {
  private readonly printed = new Map<string, string[]>();
  /** How many more times each printed line may come again. A program may well write the same line twice. */
  private expected = new Map<string, number>();
  /** When following began, by the machine's clock. */
  private beganMs: number | undefined;
  private skippingOlder = false;

  /** A replay has up to `depth` lines of each source, and the first connection had up to `tail`. */
  constructor(
    private readonly tail: number,
    private readonly depth: number,
    private readonly startedMs = Date.now(),
  ) {}

  expectReplay(): void {
    this.expected = new Map();
    for (const key of [...this.printed.values()].flat()) this.expected.set(key, (this.expected.get(key) ?? 0) + 1);
    // A deeper replay also has lines from before the tail that was asked for.
    this.skippingOlder = this.depth > this.tail;
    this.beganMs ??= this.tail === 0 ? this.startedMs : 0;
  }

  pass(lines: readonly LogLine[]): LogLine[] {
    const newest = lines.at(-1);
    if (newest) this.beganMs ??= Date.parse(newest.at);
    return lines.filter((line) => this.isNews(line));
  }

  private isNews(line: LogLine): boolean {
    const key = keyOf(line);
    // Only until the replay has passed that time, since a machine's clock may later be set back.
    this.skippingOlder &&= Date.parse(line.at) < (this.beganMs ?? 0);
    const repeats = this.expected.get(key) ?? 0;
    if (repeats > 0) this.expected.set(key, repeats - 1);
    if (repeats > 0 || this.skippingOlder) return false;

    const keys = this.printed.get(line.source) ?? [];
    if (keys.push(key) > this.depth) keys.shift();
    this.printed.set(line.source, keys);
    return true;
  }
}
