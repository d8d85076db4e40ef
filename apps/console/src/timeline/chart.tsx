import { formatDuration } from '@slipway/presentation';
import { formatMoment } from '../parts/time';
import { buildAxis, buildTicks, positionOf, type Stretch } from './axis';
import { type Bar, totalsOf } from './bars';

const percent = (share: number) => `${(share * 100).toFixed(3)}%`;
const place = (left: number, width: number) => ({ left: percent(left), width: percent(width) });
const formatSpan = (ms: number) => (ms < 1_000 ? '<1s' : formatDuration(ms));

export function Chart({ bars }: { bars: readonly Bar[] }) {
  const axis = buildAxis(bars);
  const folds = axis.filter(({ kind }) => kind !== 'scale');
  const stages = new Set(bars.flatMap(({ spans }) => spans.map(({ stage }) => stage)));
  return (
    <div className="chart">
      <div className="lane" aria-hidden>
        <div className="axis">
          {buildTicks(axis).map(({ left, atMs, offsetMs }) => (
            <span key={atMs} className={offsetMs > 0 ? 'offset' : ''} style={{ left: percent(left) }}>
              {offsetMs > 0 ? `+${formatDuration(offsetMs)}` : formatMoment(atMs)}
            </span>
          ))}
          {folds.map(({ left, width, fromMs, toMs }) => (
            <span key={fromMs} className="folded" style={place(left, width)}>
              {width > 0.04 && formatDuration(toMs - fromMs)}
            </span>
          ))}
        </div>
      </div>
      <ul aria-label="Stages of each machine">
        {bars.map((bar) => (
          <Lane key={bar.machine} bar={bar} axis={axis} folds={folds} />
        ))}
      </ul>
      <ul className="stages legend" aria-label="Legend">
        {[...stages].map((stage) => (
          <li key={stage} data-stage={stage}>
            {stage}
          </li>
        ))}
        {folds.length > 0 && <li className="not-to-scale">No change, not to scale</li>}
      </ul>
    </div>
  );
}

function Lane({ bar, axis, folds }: { bar: Bar; axis: readonly Stretch[]; folds: readonly Stretch[] }) {
  return (
    <li className="lane">
      <div className="machine">
        <b>{bar.machine}</b> <span className="quiet">{bar.isGone ? `${bar.group}, gone` : bar.group}</span>
      </div>
      <div>
        <div className="track" aria-hidden>
          {bar.spans.map(({ stage, fromMs, toMs }, index) => (
            <span
              key={index}
              data-stage={stage}
              title={`${stage} for ${formatSpan(toMs - fromMs)}, from ${formatMoment(fromMs)}`}
              style={place(positionOf(axis, fromMs), positionOf(axis, toMs) - positionOf(axis, fromMs))}
            />
          ))}
          {folds.map(({ left, width }) => (
            <i key={left} style={place(left, width)} />
          ))}
        </div>
        <ul className="stages">
          {totalsOf(bar).map(([stage, ms]) => (
            <li key={stage} data-stage={stage}>
              {stage} <b>{formatSpan(ms)}</b>
            </li>
          ))}
        </ul>
      </div>
    </li>
  );
}
