import { formatAge, formatDuration } from '@slipway/presentation';
import { useSyncExternalStore } from 'react';
import { clock } from '../server/clock';

const DAY = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });
const DAY_AND_YEAR = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium' });
const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });

export const formatTime = (ms: number) => TIME.format(ms);

export function formatMoment(ms: number): string {
  const isThisYear = new Date(ms).getFullYear() === new Date(clock.get()).getFullYear();
  return `${(isThisYear ? DAY : DAY_AND_YEAR).format(ms)}, ${formatTime(ms)}`;
}

/** Renders again only when its words change, which in a large fleet is seldom. */
function Ticking({ at, phrase }: { at: string; phrase: (nowMs: number) => string }) {
  const text = useSyncExternalStore(clock.subscribe, () => phrase(clock.get()));
  return (
    <time dateTime={at} title={at}>
      {text}
    </time>
  );
}

export function Age({ since }: { since: string }) {
  return <Ticking at={since} phrase={(nowMs) => formatAge(since, nowMs)} />;
}

export function Expiry({ at }: { at: string }) {
  const phrase = (nowMs: number) => {
    const leftMs = Date.parse(at) - nowMs;
    return leftMs > 0 ? `in ${formatDuration(leftMs)}` : `expired ${formatAge(at, nowMs)} ago`;
  };
  return <Ticking at={at} phrase={phrase} />;
}

export function Moment({ at }: { at: string }) {
  return (
    <time dateTime={at} title={at}>
      {formatMoment(Date.parse(at))}
    </time>
  );
}
