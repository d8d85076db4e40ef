import type { MachineStatus, TimelineEvent } from '@slipway/contracts';

export interface Period {
  readonly fromMs: number;
  readonly toMs: number;
}

export interface Span extends Period {
  readonly stage: string;
}

export interface Bar {
  readonly machine: string;
  readonly group: string;
  readonly isGone: boolean;
  readonly spans: readonly Span[];
}

type Step = Pick<TimelineEvent, 'at' | 'stage' | 'group'>;

/** `events` are oldest first. The status stands in for those that are no longer kept, or have yet to come. */
export function buildBars(events: readonly TimelineEvent[], machines: readonly MachineStatus[], nowMs: number): Bar[] {
  const histories = new Map<string, Step[]>();
  const add = (name: string, step: Step) => {
    const steps = histories.get(name) ?? [];
    const last = steps.at(-1);
    if (last && (last.stage === step.stage || Date.parse(step.at) < Date.parse(last.at))) return;
    histories.set(name, [...steps, step]);
  };
  for (const event of events) if (event.stage !== undefined && event.name !== undefined) add(event.name, event);
  for (const { name, stageSince, stage, group } of machines) add(name, { at: stageSince, stage, group });

  const present = new Set(machines.map(({ name }) => name));
  return [...histories]
    .map(([machine, steps]) => {
      const isGone = !present.has(machine);
      const spans = steps.flatMap(({ at, stage = 'Gone' }, index) => {
        const [fromMs, next] = [Date.parse(at), steps[index + 1]];
        if (stage === 'Gone' || (isGone && !next)) return [];
        return [{ stage, fromMs, toMs: next ? Date.parse(next.at) : Math.max(fromMs, nowMs) }];
      });
      return { machine, group: steps[0]?.group ?? '', isGone, spans };
    })
    .filter(({ spans }) => spans.length > 0)
    .sort((a, b) => a.group.localeCompare(b.group));
}

/** Only the machines that were other than Ready within the period, and only that part of them. */
export function clipBars(bars: readonly Bar[], { fromMs, toMs }: Period): Bar[] {
  return bars
    .map((bar) => ({
      ...bar,
      spans: bar.spans
        .filter((span) => span.toMs > fromMs && span.fromMs < toMs)
        .map((span) => ({ ...span, fromMs: Math.max(fromMs, span.fromMs), toMs: Math.min(toMs, span.toMs) })),
    }))
    .filter(({ spans }) => spans.some(({ stage }) => stage !== 'Ready'));
}

/** The time spent in each stage, in the order in which they were first entered. */
export function totalsOf({ spans }: Bar): [stage: string, ms: number][] {
  const totals = new Map<string, number>();
  for (const { stage, fromMs, toMs } of spans) totals.set(stage, (totals.get(stage) ?? 0) + toMs - fromMs);
  return [...totals];
}
