import * as z from 'zod';
import { ClusterUid, MachineName, Timestamp } from '../names';
import { Trouble } from '../trouble';

/** What vCenter knows of the inside of a VM. All but the power state comes from VMware Tools. */
export const GuestSighting = z.object({
  powerState: z.string(),
  toolsRunning: z.boolean(),
  hostName: z.string().optional(),
  addresses: z.array(z.string()),
  /** The networks of NICs whose cable is out. */
  disconnected: z.array(z.string()),
});
export type GuestSighting = z.infer<typeof GuestSighting>;

export const VmRecord = z.object({
  /** `released`: the VM, its ISO and its addresses are gone for good. `missing`: it was made, and vCenter lacks it. */
  state: z.enum(['provisioning', 'running', 'missing', 'destroying', 'released']),
  /** The step under way, for people to read. */
  detail: z.string().optional(),
  /** One for each NIC. The first is the Node's. No address means DHCP. */
  nics: z.array(z.object({ subnet: z.string(), address: z.string().optional(), mac: z.string().optional() })),
  /** The BIOS UUID. Set, with `etcdDisks`, before the VM starts. */
  uuid: z.string().optional(),
  etcdDisks: z.array(z.object({ cluster: z.string(), uuid: z.string().optional() })),
  /** The ISO's datastore path, from before its upload until it has been deleted. */
  iso: z.string().optional(),
  /**
   * Written before each clone call: while it is absent, vCenter holds nothing of this machine's. `sentAt` is that of the
   * last call that was not seen to fail.
   */
  clone: z.object({ template: z.string(), sentAt: Timestamp.optional() }).optional(),
  /** Written once the VM has been seen. From then on it is never made again. */
  made: z
    .object({
      id: z.string(),
      /** The only disks that are destroyed with the VM. */
      disks: z.array(z.object({ key: z.int(), file: z.string(), uuid: z.string().optional() })),
      /** Where the etcd disks go, until they are in `disks`. */
      pendingDisks: z.array(z.object({ cluster: z.string(), controllerKey: z.int(), unit: z.int() })),
    })
    .optional(),
  /** When its machine last gave cause to look for the VM. Each cause brings one look. */
  doubtedAt: Timestamp.optional(),
  /** When it was first powered on. */
  startedAt: Timestamp.optional(),
  /** From the last look at a VM whose machine is slow to call. */
  guest: GuestSighting.optional(),
  /** After a failure, nothing is tried before `at` unless the spec has left `generation`. */
  retry: z.object({ at: Timestamp, failures: z.int(), generation: z.int() }).optional(),
  trouble: Trouble.optional(),
});
export type VmRecord = z.infer<typeof VmRecord>;

/** The DRS rule that keeps the control plane's VMs on separate hosts. Nothing here keeps a cluster from Ready. */
export const AntiAffinity = z.object({
  /** Its name, from before it is first sent to vCenter until it has been seen gone. */
  rule: z.string().optional(),
  /** Those whose VMs it was last seen to hold. */
  machines: z.array(MachineName),
  /** A digest of what it was last checked against. While that stands, only the slow sweep asks vCenter. */
  basis: z.string().optional(),
  /** Why the VMs may share a host. */
  warning: Trouble.optional(),
});
export type AntiAffinity = z.infer<typeof AntiAffinity>;

/** What a cluster holds in vSphere and on the network apart from its VMs. */
export const Placement = z.object({
  /** `released` follows a plan that is deleting and whose VMs are all released. */
  state: z.enum(['held', 'released']),
  /** Inventory paths of the VM folders that were created for this cluster. */
  folders: z.array(z.string()).optional(),
  antiAffinity: AntiAffinity.optional(),
  trouble: Trouble.optional(),
});
export type Placement = z.infer<typeof Placement>;

/** Stored under the address. With no machine, it is the cluster's virtual IP. */
export const AddressClaim = z.object({ cluster: ClusterUid, machine: MachineName.optional() });
export type AddressClaim = z.infer<typeof AddressClaim>;
