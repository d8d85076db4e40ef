import type { TimelineEvent, TimelineUpdate } from '@slipway/contracts';
import { clusterPath } from '../server/request';
import { useStream } from '../server/use-stream';

type Events = (TimelineEvent & { id: string })[];

/** A page may stay open for months. */
const MOST_EVENTS = 20_000;

function reduceEvents(events: Events | undefined, line: TimelineUpdate): Events | undefined {
  if (line.event !== 'events') return events;
  const byId = new Map([...(events ?? []), ...line.events].map((event) => [event.id, event]));
  return [...byId.values()].sort((a, b) => Date.parse(a.at) - Date.parse(b.at)).slice(-MOST_EVENTS);
}

/** Oldest first. */
export const useEvents = (name: string) => useStream(`${clusterPath(name)}/events?follow=true`, reduceEvents);
