import type { ClusterStatus } from '@slipway/contracts';
import { formatDuration } from '@slipway/presentation';
import { useState } from 'react';
import { Card } from '../parts/card';
import { Freshness } from '../parts/freshness';
import { Empty } from '../parts/states';
import { formatMoment } from '../parts/time';
import { clock } from '../server/clock';
import { useStore } from '../store';
import { buildAxis, burstsOf } from './axis';
import { type Bar, buildBars, clipBars } from './bars';
import { Chart } from './chart';
import { useEvents } from './use-events';

const MOST_BARS = 12;

export function Timeline({ status }: { status: ClusterStatus }) {
  const stream = useEvents(status.name);
  const nowMs = useStore(clock);
  const [chosen, setChosen] = useState('');
  const [showsAll, setShowsAll] = useState(false);

  // A bar must not grow while nothing is known of its machine.
  const endMs = stream.staleSince === undefined ? nowMs : Date.parse(stream.staleSince);
  const whole = stream.data ? buildBars(stream.data, status.machines, endMs) : [];
  const bursts = burstsOf(buildAxis(whole));
  const burst = bursts.find(({ fromMs }) => String(fromMs) === chosen);
  const bars = burst ? clipBars(whole, burst) : whole;
  const newest = new Set(bars.toSorted((a, b) => lastChangeOf(b) - lastChangeOf(a)).slice(0, MOST_BARS));

  const picker = bursts.length > 1 && (
    <select aria-label="Period" value={chosen} onChange={({ target }) => setChosen(target.value)}>
      <option value="">All time</option>
      {bursts.toReversed().map(({ fromMs, toMs }) => (
        <option key={fromMs} value={fromMs}>{`${formatMoment(fromMs)} (${formatDuration(toMs - fromMs)})`}</option>
      ))}
    </select>
  );
  return (
    <Card title="Timeline" aside={picker}>
      <Freshness stream={stream} />
      {stream.data && bars.length === 0 && <Empty title="No machine has been planned yet" />}
      {bars.length > 0 && <Chart bars={showsAll ? bars : bars.filter((bar) => newest.has(bar))} />}
      {bars.length > MOST_BARS && (
        <button className="more" onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? `Show the ${MOST_BARS} that changed last` : `Show all ${bars.length} machines`}
        </button>
      )}
    </Card>
  );
}

/** A machine that is still at work counts as changing now. */
function lastChangeOf({ spans }: Bar): number {
  const last = spans.at(-1);
  return (last?.stage === 'Ready' ? last.fromMs : last?.toMs) ?? 0;
}
