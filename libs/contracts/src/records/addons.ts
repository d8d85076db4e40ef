import * as z from 'zod';
import { Digest, Timestamp } from '../names';
import { Trouble } from '../trouble';

export const InventoryEntry = z.object({
  apiVersion: z.string(),
  kind: z.string(),
  namespace: z.string().optional(),
  name: z.string(),
});
export type InventoryEntry = z.infer<typeof InventoryEntry>;

export const AddonState = z.object({
  name: z.string(),
  critical: z.boolean(),
  /** Of the add-on as last applied. */
  digest: Digest.optional(),
  state: z.enum(['Waiting', 'Applying', 'Ready', 'Failed', 'Removing']),
  detail: z.string().optional(),
  trouble: Trouble.optional(),
  /** The likely cause of a wait that has not used up its time yet. */
  suspicion: Trouble.optional(),
  /** When it came into this state. */
  since: Timestamp.optional(),
  inventory: z.array(InventoryEntry),
  /** kubectl's, for as long as Jobs of this add-on may exist. A removed add-on's delete Job runs it. */
  jobImage: z.string().optional(),
});
export type AddonState = z.infer<typeof AddonState>;

export const AddonsRecord = z.object({
  generation: z.int().positive(),
  /** `digestOf` the plan's admission that these states answer. */
  admission: Digest,
  addons: z.array(AddonState),
  /** `digestOf` that admission without its Nodes and API servers. */
  content: Digest.optional(),
  /** Add-ons whose Ready dates from an earlier admission. Until each is checked, `admission` matches none. */
  rechecking: z.object({ admission: Digest, addons: z.array(z.string()), readinessOnly: z.boolean() }).optional(),
});
export type AddonsRecord = z.infer<typeof AddonsRecord>;
