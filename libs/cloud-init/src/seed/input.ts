import type { ClusterDocument } from '@slipway/cluster-model';

export interface SeedNic {
  /** The subnet's name. */
  readonly subnet: string;
  readonly mac: string;
  /** Left out on a subnet that uses DHCP. */
  readonly address?: string | undefined;
}

export interface SeedEnrolment {
  readonly serverUrl: string;
  readonly caCertificate: string;
  readonly token: string;
  /** `sha256:<hex>` of the agent's file. */
  readonly agentDigest: string;
  /** Without it, a machine that cannot report says why only on its console. */
  readonly distressKey?: string | undefined;
}

export interface SeedInput {
  readonly document: ClusterDocument;
  /** The instance group's name. */
  readonly group: string;
  /** The machine's name, which is its host name and cloud-init's instance ID. */
  readonly machine: string;
  readonly vmUuid: string;
  /** One for each of the group's subnets, in their order. */
  readonly nics: readonly SeedNic[];
  /** Required on the control plane. */
  readonly etcdSlot?: string | undefined;
  readonly enrolment: SeedEnrolment;
}
