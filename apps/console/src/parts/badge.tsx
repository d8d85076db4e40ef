import type { ReactNode } from 'react';
import type { Tone } from './tone';

export function Badge({ tone, children }: { tone: Tone; children: ReactNode }) {
  return <span className={`badge marked ${tone}`}>{children}</span>;
}
