import type { Bar, Period } from './bars';

/** A stretch with no change of stage is folded beyond these: all machines Ready, or some machine waiting. */
const LONGEST_REST_MS = 20_000;
const LONGEST_WAIT_MS = 20 * 60_000;
/** A fold's width, beside all that is drawn to scale. */
const [REST_SHARE, WAIT_SHARE, ALL_FOLDS_SHARE] = [0.12, 0.5, 1];

const STEPS_MS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1_800, 3_600, 10_800, 43_200].map((s) => s * 1_000);
const TICK_GAP = 0.11;

/** `left` and `width` are shares of the axis. */
export interface Stretch extends Period {
  readonly kind: 'scale' | 'rest' | 'wait';
  readonly left: number;
  readonly width: number;
}

const lengthOf = ({ fromMs, toMs }: Period) => toMs - fromMs;
const sum = (amounts: readonly number[]) => amounts.reduce((total, amount) => total + amount, 0);

function divide(bars: readonly Bar[]): Omit<Stretch, 'left' | 'width'>[] {
  const changes = new Map<number, number>();
  for (const { stage, fromMs, toMs } of bars.flatMap(({ spans }) => spans)) {
    const busy = stage === 'Ready' ? 0 : 1;
    changes.set(fromMs, (changes.get(fromMs) ?? 0) + busy).set(toMs, (changes.get(toMs) ?? 0) - busy);
  }
  const moments = [...changes.keys()].sort((a, b) => a - b);
  const parts: { kind: Stretch['kind']; fromMs: number; toMs: number }[] = [];
  let busy = 0;
  for (const [index, fromMs] of moments.slice(0, -1).entries()) {
    busy += changes.get(fromMs) ?? 0;
    const toMs = moments[index + 1] ?? fromMs;
    const [fold, longestMs] = busy > 0 ? (['wait', LONGEST_WAIT_MS] as const) : (['rest', LONGEST_REST_MS] as const);
    const kind = toMs - fromMs > longestMs ? fold : 'scale';
    const last = parts.at(-1);
    if (kind === 'scale' && last?.kind === kind) last.toMs = toMs;
    else parts.push({ kind, fromMs, toMs });
  }
  return parts;
}

/** Time to scale where machines change, and folded where they do not, so a month's rest does not hide a minute's work. */
export function buildAxis(bars: readonly Bar[]): Stretch[] {
  const parts = divide(bars);
  const scaledMs = sum(parts.filter(({ kind }) => kind === 'scale').map(lengthOf));
  const shareOf = (kind: Stretch['kind']) => ({ scale: 0, rest: REST_SHARE, wait: WAIT_SHARE })[kind];
  const squeeze = Math.min(1, ALL_FOLDS_SHARE / sum(parts.map(({ kind }) => shareOf(kind))));
  const weights = parts.map((part) =>
    part.kind === 'scale' ? lengthOf(part) / scaledMs : shareOf(part.kind) * squeeze,
  );
  const total = sum(weights);
  return parts.map((part, index) => ({
    ...part,
    left: sum(weights.slice(0, index)) / total,
    width: (weights[index] ?? 0) / total,
  }));
}

export function positionOf(axis: readonly Stretch[], ms: number): number {
  const stretch = axis.findLast(({ fromMs }) => fromMs <= ms);
  return stretch ? stretch.left + stretch.width * Math.min(1, (ms - stretch.fromMs) / lengthOf(stretch)) : 0;
}

/** Each stretch that is to scale counts from its own start. A tick whose label would not fit is left out. */
export function buildTicks(axis: readonly Stretch[]): { left: number; atMs: number; offsetMs: number }[] {
  const ticks: ReturnType<typeof buildTicks> = [];
  for (const stretch of axis.filter(({ kind }) => kind === 'scale')) {
    const stepMs = STEPS_MS.find((ms) => (ms / lengthOf(stretch)) * stretch.width >= TICK_GAP) ?? Infinity;
    for (let offsetMs = 0; offsetMs < lengthOf(stretch); offsetMs += stepMs) {
      const left = positionOf(axis, stretch.fromMs + offsetMs);
      const room = stretch.left + stretch.width - left;
      if (room >= TICK_GAP * (offsetMs === 0 ? 1 : 0.6))
        ticks.push({ left, atMs: stretch.fromMs + offsetMs, offsetMs });
    }
  }
  return ticks;
}

/** The periods of work between rests. */
export function burstsOf(axis: readonly Stretch[]): Period[] {
  const bursts: { fromMs: number; toMs: number }[] = [];
  for (const { fromMs, toMs } of axis.filter(({ kind }) => kind !== 'rest')) {
    const last = bursts.at(-1);
    if (last?.toMs === fromMs) last.toMs = toMs;
    else bursts.push({ fromMs, toMs });
  }
  return bursts;
}
