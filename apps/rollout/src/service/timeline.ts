import type { Plan, PlannedMachine, TimelineEvent, Trouble } from '@slipway/contracts';
import { READY } from '../conditions/findings';

type Happening = Omit<TimelineEvent, 'at' | 'kind' | 'name'>;

const info = (reason: string, message: string): Happening => ({ level: 'info', reason, message });
const warning = (reason: string, message: string): Happening => ({ level: 'warning', reason, message });

/** A quoted log keeps changing, and may hold secrets that a later spec no longer names. So only the first line is kept. */
const told = ({ code, message, fix }: Trouble) => warning(code, `${message.replace(/\n[^]*/, '')} ${fix}`);

function* troubleNews(before: Trouble | undefined, after: Trouble | undefined, whose = ''): Generator<Happening> {
  if (after && after.code !== before?.code) yield told(after);
  else if (before && !after) yield info('Cleared', `${whose}${before.code} is no longer reported.`);
}

function* machineNews(before: PlannedMachine | undefined, after: PlannedMachine): Generator<Happening> {
  const { stage, group, detail, replace } = after;
  if (replace && replace !== before?.replace) {
    yield replace === 'dead'
      ? warning('Replacing', 'It looks dead, and is to be replaced.')
      : info('Replacing', 'It is to be replaced, on request.');
  }
  if (stage !== before?.stage) {
    yield {
      ...(stage === 'NotReady' ? warning : info)('StageChanged', detail ? `${stage}: ${detail}` : stage),
      stage,
      group,
    };
  }
  // A suspicion that becomes certain is news too.
  const known = after.trouble ? before?.trouble : (before?.trouble ?? before?.suspicion);
  yield* troubleNews(known, after.trouble ?? after.suspicion);
}

/** These repeat a machine's or an add-on's trouble. */
const SUMS = [READY, 'MachinesReady', 'AddonsReady'];

function* clusterNews(before: Plan | undefined, after: Plan): Generator<Happening> {
  const { generation, state, restore, backups } = after;
  if (generation !== before?.generation) yield info('Revision', `Revision ${generation} is taken up.`);
  if (state === 'deleting' && before?.state !== state) yield info('Deleting', 'The cluster is being deleted.');
  if (restore && (restore.id !== before?.restore?.id || restore.stage !== before.restore.stage)) {
    yield info('Restore', `The restore from ${restore.backup} is at ${restore.stage}.`);
  }
  if (backups?.latest && backups.latest.name !== before?.backups?.latest?.name) {
    yield info('Backup', `The backup ${backups.latest.name} is stored.`);
  }
  yield* troubleNews(before?.backups?.failure, backups?.failure, 'Backups: ');
}

function* conditionNews(before: Plan | undefined, after: Plan): Generator<Happening> {
  for (const { type, status, message, trouble } of after.conditions) {
    const was = before?.conditions.find((condition) => condition.type === type);
    if (!SUMS.includes(type)) yield* troubleNews(was?.trouble, trouble, `${type}: `);
    const isRevised = before?.generation !== after.generation;
    if (type !== READY || (status === (was?.status ?? false) && !(status && isRevised))) continue;
    const expected = isRevised || after.state !== 'active';
    yield status ? info('Ready', message) : (expected ? info : warning)('NotReady', message);
  }
}

/** What a stored plan says that the one before it did not. */
export function timelineOf(before: Plan | undefined, after: Plan, at: string): TimelineEvent[] {
  // Nobody can follow a cluster that has gone, and a write now could outlive its purge.
  if (after.state === 'released') return [];
  const of = (kind: string, name: string | undefined, news: Iterable<Happening>) =>
    Array.from(news, (happening) => ({ at, kind, name, ...happening }));
  const earlier = new Map(before?.machines.map((machine) => [machine.name, machine]));
  const names = new Set(after.machines.map(({ name }) => name));
  return [
    ...of('cluster', undefined, clusterNews(before, after)),
    ...after.machines.flatMap((machine) =>
      of('machine', machine.name, machineNews(earlier.get(machine.name), machine)),
    ),
    ...[...earlier.values()]
      .filter(({ name }) => !names.has(name))
      .flatMap(({ name, group }) => of('machine', name, [{ ...info('StageChanged', 'Gone'), stage: 'Gone', group }])),
    ...of('cluster', undefined, conditionNews(before, after)),
  ];
}
