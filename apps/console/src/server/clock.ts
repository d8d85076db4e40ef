import { useSyncExternalStore } from 'react';
import { Store } from '../store';

/** A `Date` header has whole seconds, and takes time to arrive. */
const TOLERANCE_MS = 3_000;

let offsetMs = 0;

/** The server's time, each second. A screen on a wall may have a clock that nobody has set. */
export const clock = new Store(Date.now());

setInterval(() => document.hidden || clock.set(Date.now() + offsetMs), 1_000);

export function noteServerTime(date: string | null): void {
  const difference = Date.parse(date ?? '') - Date.now();
  if (!Number.isNaN(difference)) offsetMs = Math.abs(difference) > TOLERANCE_MS ? difference : 0;
}

/** For what changes slowly with time, and is costly to render. */
export const useMinute = (): number =>
  useSyncExternalStore(clock.subscribe, () => Math.floor(clock.get() / 60_000) * 60_000);
