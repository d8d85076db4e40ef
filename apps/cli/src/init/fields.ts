/** One value of a first spec. Every command loads this table for its help, so the file imports nothing. */
export interface Field {
  readonly flag: string;
  readonly argument: string;
  /** Both the flag's help and the question. */
  readonly about: string;
  /** Where `readSpec` reports a problem with it: in the Cluster, unless a group's name and a colon come first. */
  readonly paths: readonly string[];
  readonly variable?: string;
  readonly fallback?: string;
  /** An `offered` value is asked for only together with a `required` one, and may be left empty. */
  readonly need?: 'required' | 'offered';
}

const field = (flag: string, argument: string, about: string, paths: string, more: Partial<Field> = {}): Field => ({
  flag,
  argument,
  about,
  paths: paths.split(' '),
  ...more,
});

const need = 'required';

/** In the order of the questions: each comes after those that it is checked against. */
export const FIELDS = {
  name: field('--name', 'name', "the cluster's name", 'metadata.name', { need }),
  vcenter: field('--vcenter', 'host', "vCenter's host or URL", 'spec.vsphere.server', { need, variable: 'GOVC_URL' }),
  thumbprint: field('--thumbprint', 'sha256', "the fingerprint of vCenter's certificate", 'spec.vsphere.thumbprint', {
    need: 'offered',
    variable: 'GOVC_TLS_KNOWN_HOSTS',
  }),
  caFile: field('--ca-file', 'path', "a PEM file with vCenter's CA", 'spec.vsphere.caCertificate', {
    variable: 'GOVC_TLS_CA_CERTS',
  }),
  credentialsSecret: field(
    '--credentials-secret',
    'name',
    "the name of the secret for vCenter's login",
    'spec.vsphere.credentialsSecret',
    { fallback: 'vcenter' },
  ),
  datacenter: field('--datacenter', 'name', 'the datacenter', 'spec.vsphere.datacenter', {
    need,
    variable: 'GOVC_DATACENTER',
  }),
  computeCluster: field('--compute-cluster', 'name', 'the compute cluster', 'spec.vsphere.computeCluster', {
    need,
    variable: 'GOVC_CLUSTER',
  }),
  resourcePool: field('--resource-pool', 'pool', 'a resource pool in that cluster', 'spec.vsphere.resourcePool', {
    variable: 'GOVC_RESOURCE_POOL',
  }),
  datastore: field('--datastore', 'name', 'the datastore', 'spec.vsphere.datastore', {
    need,
    variable: 'GOVC_DATASTORE',
  }),
  folder: field('--folder', 'folder', "the VMs' folder", 'spec.vsphere.folder', { variable: 'GOVC_FOLDER' }),
  template: field('--template', 'name', 'the VM template to clone', 'control-plane:spec.image workers:spec.image', {
    need,
  }),
  controlPlane: field('--control-plane', 'count', "the control plane's size, 1, 3 or 5", 'control-plane:spec.minSize', {
    need: 'offered',
    fallback: '1',
  }),
  workers: field('--workers', 'count', 'the number of workers', 'workers:spec.minSize', {
    need: 'offered',
    fallback: '2',
  }),
  network: field('--network', 'name', "the machines' port group", 'spec.subnets[0].network', {
    need,
    variable: 'GOVC_NETWORK',
  }),
  cidr: field('--cidr', 'cidr', "that network's range, as ADDRESS/PREFIX", 'spec.subnets[0].cidr', { need }),
  gateway: field('--gateway', 'address', "that network's gateway", 'spec.subnets[0].gateway', { need }),
  nameservers: field('--nameservers', 'list', 'DNS servers, with commas between', 'spec.subnets[0].nameservers', {
    need,
  }),
  virtualIp: field('--virtual-ip', 'address', 'a free address for the Kubernetes API', 'spec.api.virtualIP', { need }),
  externalAddress: field(
    '--external-address',
    'host:port',
    'your load balancer, in place of a virtual IP',
    'spec.api.externalAddress',
  ),
  addressPool: field(
    '--address-pool',
    'range',
    'free addresses for machines, as FIRST-LAST',
    'spec.subnets[0].addressPool',
    { need },
  ),
  kubernetesVersion: field(
    '--kubernetes-version',
    'version',
    'the Kubernetes release; by default the newest known',
    'spec.kubernetesVersion',
  ),
  podCidr: field('--pod-cidr', 'cidr', "pods' range, if the default is in use", 'spec.podCIDR'),
  serviceCidr: field(
    '--service-cidr',
    'cidr',
    "Services' range, if the default is in use",
    'spec.serviceClusterIPRange',
  ),
};

export type FieldName = keyof typeof FIELDS;
export const FIELD_NAMES = Object.keys(FIELDS) as FieldName[];

/** `caFile` is a path among the flags, and the certificates themselves once they are read. */
export type Answers = { [Name in FieldName]?: string };
