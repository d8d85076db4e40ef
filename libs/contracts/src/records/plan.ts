import { EtcdStart, EtcdStep } from '@slipway/cluster-model';
import * as z from 'zod';
import { BackupName, Digest, MachineName, Timestamp } from '../names';
import { Trouble } from '../trouble';
import { BackupReport } from './report';

/** In the order in which a machine passes them. */
export const MACHINE_STAGES = [
  'Planned',
  'Provisioning',
  'Booting',
  'Installing',
  'Joining',
  'Ready',
  'NotReady',
  'Retiring',
  'Deleting',
] as const;
export type MachineStage = (typeof MACHINE_STAGES)[number];

/** The intent to take a machine out of a live cluster. It is stored before anything is done about it. */
export const Retirement = z.object({
  since: Timestamp,
  /** The machine had been Ready, which its stage no longer shows. */
  served: z.boolean(),
  /** Set before any etcd member is touched, and never taken back. Until then, the machine can still be kept. */
  drainedAt: Timestamp.optional(),
  /** When it was told to give up the virtual IP and stop its API server. */
  standsDownAt: Timestamp.optional(),
  /** The etcd clusters whose member lists have been seen without it. */
  leftEtcd: z.array(z.string()),
  /** It was given up for dead, so nothing waits for it. */
  dead: z.boolean().optional(),
});
export type Retirement = z.infer<typeof Retirement>;

export const PlannedMachine = z.object({
  name: MachineName,
  group: z.string(),
  role: z.enum(['ControlPlane', 'APIServer', 'Node']),
  /** `absent` is the one word that destroys a VM, and it is never taken back. */
  desired: z.enum(['present', 'absent']),
  createdAt: Timestamp,
  /** The revision that gives this machine its shape and its bundle, for life. */
  revision: Digest,
  bundle: Digest,
  /** Its name among the `etcdMembers` of the `main` etcd cluster. */
  etcdSlot: z.string().optional(),
  podCIDR: z.string().optional(),
  /** From the pool or, under DHCP, where the agent enrolled from. Certificates carry it. */
  address: z.string().optional(),
  vmUuid: z.string().optional(),
  taints: z.array(z.string()),
  etcdDisks: z.array(z.object({ cluster: z.string(), uuid: z.string().optional() })),
  etcdStarts: z.array(EtcdStart),
  /** The Node has registered and cloud-init is disabled, so the ISO can go. Never taken back. */
  joined: z.boolean(),
  /** The restore in force when it was planned, which decides its shared keys. Workers outlive restores and have none. */
  era: z.string().optional(),
  /** Since when rollout has seen, without a break, that neither its agent nor its kubelet answers. */
  downSince: Timestamp.optional(),
  /** Why it is to be replaced although the spec has no quarrel with it. */
  replace: z.enum(['requested', 'dead']).optional(),
  retirement: Retirement.optional(),
  /** When the first of its certificates expires, as last reported. */
  certificatesExpireAt: Timestamp.optional(),
  /** One of `MACHINE_STAGES`; a newer replica may know more. */
  stage: z.string(),
  stageSince: Timestamp,
  /** What the machine is doing or waiting for. */
  detail: z.string().optional(),
  trouble: Trouble.optional(),
  /** What signs point to. Unlike a trouble, it may pass by itself, and it keeps nothing from Ready. */
  suspicion: Trouble.optional(),
  /** At Ready, which `stageSince` dates: since when it has had a detail, a trouble or a suspicion. */
  concernSince: Timestamp.optional(),
});
export type PlannedMachine = z.infer<typeof PlannedMachine>;

export const Condition = z.object({
  type: z.string(),
  status: z.boolean(),
  reason: z.string(),
  message: z.string(),
  since: Timestamp,
  /** Set when waiting will not help. */
  trouble: Trouble.optional(),
});
export type Condition = z.infer<typeof Condition>;

/** Leave for addon-deployer to apply a set. */
export const AddonAdmission = z.object({
  generation: z.int().positive(),
  set: Digest,
  /** URLs of the API servers that answered, never the virtual IP. */
  apiServers: z.array(z.string()),
  /** The Nodes that have registered. Readiness is checked again when they change. */
  nodes: z.array(z.string()),
  /** The head's. A new count makes a new admission, which no earlier record answers. */
  recheck: z.int().positive().optional(),
  /** The plan's. A restore may have undone anything that was applied before it. */
  era: z.string().optional(),
});
export type AddonAdmission = z.infer<typeof AddonAdmission>;

/** Label keys, and taints as `key:Effect`. */
export const NodeMarks = z.object({ labels: z.array(z.string()), taints: z.array(z.string()) });
export type NodeMarks = z.infer<typeof NodeMarks>;

export const PlannedBackups = BackupReport.extend({
  /** The revision whose settings the agents follow. */
  revision: Digest,
  /** The head's, which a new value of a secret raises. */
  recheck: z.int().positive().optional(),
  /** To be taken now, and not yet among `taken`. */
  wanted: z.array(BackupName),
  /** The one that an upgrade to `version` waits for. */
  beforeUpgrade: z.object({ version: z.string(), name: BackupName, at: Timestamp }).optional(),
});
export type PlannedBackups = z.infer<typeof PlannedBackups>;

export const RestoreProgress = z.object({
  id: z.string(),
  backup: BackupName,
  founder: MachineName,
  /** Only at `Fetching` is the old control plane still whole. */
  stage: z.enum(['Fetching', 'Clearing', 'Starting', 'Done']),
});
export type RestoreProgress = z.infer<typeof RestoreProgress>;

export const Plan = z.object({
  /** The generation that the conditions speak of. */
  generation: z.int().positive(),
  revision: Digest,
  /** `released`: every VM, ISO and address of a deleted cluster is gone. */
  state: z.enum(['active', 'deleting', 'released']),
  machines: z.array(PlannedMachine),
  etcd: z.object({
    /** Recorded once for an era and kept, even after that machine has gone. */
    founder: MachineName.optional(),
    steps: z.array(EtcdStep.extend({ by: MachineName })),
    /** The IDs of the members that were removed last. A report that lists one is out of date. */
    removed: z.array(z.string()).optional(),
  }),
  /** The last restore that took effect. Control-plane machines of any other era hold none of the cluster's data. */
  era: z.string().optional(),
  restore: RestoreProgress.optional(),
  /** Set while the spec asks for backups. */
  backups: PlannedBackups.optional(),
  addons: AddonAdmission.optional(),
  /** For assignments, from the last render. */
  earlyImages: z.array(z.string()).optional(),
  /** All that each group has ever asked for. Nothing else is removed from its Nodes, whatever a Node claims. */
  marks: z.array(NodeMarks.extend({ group: z.string() })).optional(),
  /** This generation has never been Ready. Only the metric of the time to Ready reads it. */
  awaitsFirstReady: z.literal(true).optional(),
  /** `Ready` sums up the others. */
  conditions: z.array(Condition),
});
export type Plan = z.infer<typeof Plan>;
