import { formatProblem } from '@slipway/cluster-model';
import type { PreflightCheck, PreflightReport } from '@slipway/contracts';
import { count } from '@slipway/presentation';
import { formatTable } from '../terminal/table';

type Outcome = PreflightCheck['outcome'];

/** A line for each check. */
export function describeChecks({ checks }: PreflightReport): string[] {
  return formatTable(
    checks.map(({ outcome, check, subject, detail }) => [
      outcome === 'failed' ? 'FAILED' : outcome,
      check,
      detail ? `${subject}: ${detail}` : subject,
    ]),
  );
}

/** A cause that several checks share is told once. */
export function describeProblems({ checks }: PreflightReport, outcome: 'warning' | 'failed'): string[] {
  const lines = checks.flatMap((check) => (check.outcome === outcome ? check.problems.map(formatProblem) : []));
  return [...new Set(lines)].map((line) => (outcome === 'warning' ? `Warning: ${line}` : line));
}

export function summarise({ name, ok, checks }: PreflightReport): string {
  const tally = (wanted: Outcome) => checks.filter(({ outcome }) => outcome === wanted).length;
  const parts = [
    `${tally('passed')} passed`,
    `${tally('failed')} failed`,
    count(tally('warning'), 'warning'),
    `${tally('skipped')} skipped`,
  ];
  return `Preflight of cluster ${name} ${ok ? 'found no failure' : 'failed'}: ${parts.filter((part) => !part.startsWith('0 ')).join(', ')}.`;
}
