import type { LogLine } from '@slipway/contracts';
import { memo, useLayoutEffect, useRef } from 'react';
import { Empty } from '../parts/states';
import { formatTime } from '../parts/time';
import { type LogBuffer, MOST_LINES } from './log-buffer';

const NEAR_END_PX = 40;

/** Keeps to the newest line, unless the reader has scrolled away from it. */
export function LogLines({ lines, search }: { lines: LogBuffer['lines']; search: string }) {
  const pane = useRef<HTMLDivElement>(null);
  const isAtEnd = useRef(true);
  useLayoutEffect(() => {
    if (isAtEnd.current) pane.current?.scrollTo({ top: pane.current.scrollHeight });
  }, [lines, search]);

  const wanted = search.toLowerCase();
  const shown = lines.filter(({ source, text }) => `${source} ${text}`.toLowerCase().includes(wanted));
  if (shown.length === 0) return <Empty title={lines.length > 0 ? 'No line matches' : 'No lines so far'} />;
  return (
    <div
      {...{ ref: pane, className: 'log', role: 'log', tabIndex: 0 }}
      aria-label="Log lines"
      aria-live="off"
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        isAtEnd.current = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
      }}
    >
      {(lines[0]?.number ?? 1) > 1 && <p className="quiet">Only the last {MOST_LINES} lines are kept here.</p>}
      {shown.map((line) => (
        <Line key={line.number} line={line} />
      ))}
    </div>
  );
}

const Line = memo(function Line({ line: { at, source, text } }: { line: LogLine }) {
  return (
    <div>
      <time title={at}>{formatTime(Date.parse(at))}</time> <b>{source}</b> {text}
    </div>
  );
});
