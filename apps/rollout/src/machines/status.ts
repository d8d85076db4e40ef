import type { MachineStage, PlannedMachine, Trouble } from '@slipway/contracts';

/** A machine that is `Ready` with no detail and no trouble has nothing left to do. */
export interface Status {
  readonly stage: MachineStage;
  readonly detail?: string | undefined;
  readonly trouble?: Trouble | undefined;
  readonly suspicion?: Trouble | undefined;
}

export function withStatus(machine: PlannedMachine, status: Status, now: string): PlannedMachine {
  const { stage, detail, trouble, suspicion } = status;
  const stageSince = stage === machine.stage ? machine.stageSince : now;
  const concernSince =
    stage === 'Ready' && (detail ?? trouble ?? suspicion) ? (machine.concernSince ?? now) : undefined;
  return { ...machine, stage, stageSince, detail, trouble, suspicion, concernSince };
}

export function hasServed({ stage }: PlannedMachine): boolean {
  return stage === 'Ready' || stage === 'NotReady';
}

const CHARACTERS_FOR_ALL = 30_000;

/** The plan must fit in one NATS message, however much its machines have to say. */
export function clipStatus({ stage, detail, trouble, suspicion }: Status, machineCount: number): Status {
  const limit = Math.min(2_000, Math.max(80, Math.floor(CHARACTERS_FOR_ALL / machineCount)));
  const clip = (text: string) => (text.length > limit ? `${text.slice(0, limit)}…` : text);
  const clipAll = (one?: Trouble) => one && { code: clip(one.code), message: clip(one.message), fix: clip(one.fix) };
  return { stage, detail: detail && clip(detail), trouble: clipAll(trouble), suspicion: clipAll(suspicion) };
}
