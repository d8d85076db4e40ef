import type { ClusterDocument } from '@slipway/cluster-model';
import type {
  AddonsRecord,
  Distress,
  Enrolment,
  Head,
  Placement,
  Plan,
  Render,
  StoredReport,
  VmRecord,
} from '@slipway/contracts';
import type { NodesView } from './nodes/observed-node';
import type { ObservedPod } from './nodes/observed-pod';

/** What is stored about one cluster. Maps other than `revisions` are keyed by machine name. */
export interface Records {
  readonly head: Head;
  /** By digest: the head's, and each planned machine's. A delete needs none. */
  readonly revisions: ReadonlyMap<string, ClusterDocument>;
  readonly render: Render | undefined;
  readonly plan: Plan | undefined;
  readonly vms: ReadonlyMap<string, VmRecord>;
  readonly placement: Placement | undefined;
  readonly enrolments: ReadonlyMap<string, Enrolment>;
  readonly reports: ReadonlyMap<string, StoredReport>;
  readonly addons: AddonsRecord | undefined;
  readonly distress?: Distress | undefined;
}

/** All that a decision may depend on. */
export interface Facts extends Records {
  readonly now: string;
  /** Random, and new for each pass. New machines' suffixes come from it. */
  readonly nameSeed: string;
  readonly nodes: NodesView;
  /** By Node, for those being drained. Listed after the Node was seen cordoned; a missing list is unknown. */
  readonly pods: ReadonlyMap<string, readonly ObservedPod[]>;
}

export function documentOf({ revisions }: Pick<Records, 'revisions'>, revision: string): ClusterDocument {
  const document = revisions.get(revision);
  if (!document) throw new Error(`revision ${revision} is not among the facts`);
  return document;
}

/** A delete is never taken back, whichever record tells of it. */
export function isDeleting({ head, plan }: Pick<Records, 'head' | 'plan'>): boolean {
  return head.state !== 'active' || (plan !== undefined && plan.state !== 'active');
}

/** Negative for a time that is still to come. */
export const elapsedMs = ({ now }: Pick<Facts, 'now'>, since: string) => Date.parse(now) - Date.parse(since);
