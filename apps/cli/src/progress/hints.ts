import type { ClusterStatus, Diagnosis } from '@slipway/contracts';
import { formatAge } from '@slipway/presentation';
import { oneLine } from '../terminal/printable';

/** A shorter wait needs no explaining. */
const LONG_WAIT_MS = 60_000;

export interface Hint {
  /** The same for as long as the hint says the same. */
  readonly key: string;
  readonly text: string;
}

/** The diagnoses that are short of a trouble. They are told, and never end a wait. */
export function hintsOf(status: ClusterStatus, nowMs: number): Hint[] {
  const hint = (subject: string, diagnosis: Diagnosis | undefined): Hint[] => {
    if (!diagnosis || diagnosis.confidence === 'certain') return [];
    const { confidence, waitingFor, since, message, fix } = diagnosis;
    const isUsual = confidence === 'usual';
    if (isUsual && nowMs - Date.parse(since) < LONG_WAIT_MS) return [];
    const wait = `${subject} has waited ${formatAge(since, nowMs)} (${waitingFor ?? ''}).`;
    const lead =
      waitingFor === undefined ? `Warning for ${subject}:` : `${wait} ${isUsual ? 'Usual' : 'Likely'} cause:`;
    return [{ key: isUsual ? message : `${subject} ${message}`, text: oneLine(`${lead} ${message} ${fix}`) }];
  };
  // Conditions mostly wait for machines and add-ons, which say more.
  const parts = [
    ...status.machines.flatMap(({ name, diagnosis }) => hint(`machine ${name}`, diagnosis)),
    ...status.addons.flatMap(({ name, diagnosis }) => hint(`add-on ${name}`, diagnosis)),
  ];
  const isExplained = [...status.machines, ...status.addons].some(
    ({ diagnosis }) => diagnosis?.waitingFor !== undefined,
  );
  const isPlanned = status.observedGeneration >= status.generation;
  return isExplained && isPlanned
    ? parts
    : [...parts, ...(status.ready ? [] : hint(`cluster ${status.name}`, status.diagnosis))];
}
