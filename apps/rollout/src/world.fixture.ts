import { digestOf, etcdLayout } from '@slipway/cluster-model';
import { Plan } from '@slipway/contracts';
import { backupsWantedOf, buildAssignment } from './agents/assignment';
import { next } from './next';
import { nodesToDrain } from './retirement/drain';
import { work } from './world/agent.fixture';
import { hasQuorum } from './world/etcd.fixture';
import { carryOut, noticeDeath, viewNodes } from './world/kubernetes.fixture';
import { advanceVm, POOL } from './world/vsphere.fixture';

export { IDLE_REPORT } from './world/agent.fixture';

const NODE_GRACE_MS = 50_000;

/** Everything around `next`, in memory. Each method is one step of one actor, and throws if it was told to do harm. */
export class World {
  nowMs = Date.UTC(2030, 0, 1);
  head;
  render;
  plan;
  placement;
  addons;
  decision;
  revisions = new Map();
  vms = new Map();
  enrolments = new Map();
  reports = new Map();
  nodes = new Map();
  agents = new Map();
  /** The true member list of each etcd cluster. */
  etcd = new Map();
  leaders = new Map();
  /** By Node. An eviction removes a pod at once, unless it has a `refusal`. */
  pods = new Map();
  /** Machines that are off, until they are taken out of this set. */
  dead = new Set();
  /** Whether machines made from this spec get as far as being staged, and no further. */
  isFaulty = (_document) => false;
  /** When each was cut, until Kubernetes has noticed. */
  unnoticed = new Map();
  /** Whether agents can reach the backup store. */
  storeWorks = true;
  backups = new Set();
  /** The restore that each etcd cluster was founded by. */
  eras = new Map();
  poolSize = POOL.length;
  roundMs = 1_000;
  podNetwork = true;
  apiReachable = true;
  nameSeed;
  private serial = 0;
  readonly etcdClusters;

  constructor(document) {
    this.etcdClusters = etcdLayout(document).length;
    this.apply(document);
  }

  get now() {
    return new Date(this.nowMs).toISOString();
  }

  get machines() {
    return this.plan?.machines ?? [];
  }

  get document() {
    return this.revisions.get(this.head.revision);
  }

  of = (group) => this.machines.filter((machine) => machine.group === group);
  condition = (type) => this.plan.conditions.find((condition) => condition.type === type);
  assignmentOf = (machine) => buildAssignment(this.plan, this.revisions.get(this.plan.revision), machine);

  apply(document) {
    const generation = (this.head?.generation ?? 0) + 1;
    const revision = digestOf({ generation, document });
    this.revisions.set(revision, document);
    this.head = { ...this.head, name: 'demo', generation, revision, createdAt: this.now, state: 'active' };
    return this;
  }

  /** An operator's order. */
  order(change) {
    this.head = { ...this.head, ...change, recheck: (this.head.recheck ?? 0) + 1 };
    return this;
  }

  replace = (name) => this.order({ replace: [...(this.head.replace ?? []), name] });
  pause = () => this.order({ paused: { at: this.now, by: 'admin' } });
  resume = () => this.order({ paused: undefined });
  restore = () => this.order({ paused: undefined, restore: { id: `restore-${this.serial++}`, backup: 'nightly' } });

  delete() {
    this.head = { ...this.head, state: 'deleting' };
    this.revisions.clear();
    return this;
  }

  decide() {
    const { head, revisions, render, plan, vms, placement, enrolments, reports, addons, now } = this;
    const records = { head, revisions, render, plan, vms, placement, enrolments, reports, addons };
    const nodes = viewNodes(this);
    const pods = new Map(nodesToDrain(nodes, plan).map((name) => [name, this.pods.get(name) ?? []]));
    return next({ ...records, now, nodes, pods, nameSeed: this.nameSeed ?? `seed-${this.serial++}` });
  }

  /** `crash` ends the pass after the plan is stored and before its effects. */
  pass({ crash = false } = {}) {
    this.decision = this.decide();
    this.plan = Plan.parse(JSON.parse(JSON.stringify(this.decision.plan)));
    return crash ? this : this.act();
  }

  act() {
    carryOut(this);
    return this;
  }

  vsphere = (machine) => advanceVm(this, machine);
  work = (machine) => work(this, machine);
  hasQuorum = (members) => hasQuorum(this, members);

  renderer() {
    const { generation, revision, state } = this.head;
    if (state !== 'active') return this;
    const bundles = Object.fromEntries(
      this.document.groups.map((group) => [group.metadata.name, digestOf([generation, group])]),
    );
    this.render = { generation, revision, result: { ok: true, bundles, addons: digestOf(generation) } };
    return this;
  }

  placer() {
    if (!this.plan) return;
    const gone = this.plan.state !== 'active' && this.machines.length === 0;
    this.placement = { state: gone ? 'released' : 'held' };
  }

  deployer() {
    const admission = this.plan?.addons;
    if (!admission) return;
    const addons = [{ name: 'rbac', critical: true, state: 'Ready', inventory: [] }];
    this.addons = { generation: admission.generation, admission: digestOf(admission), addons };
  }

  receive(name, report) {
    if (report) this.reports.set(name, { receivedAt: this.now, report });
  }

  reply(machine) {
    const agent = this.agents.get(machine.name);
    if (!agent || this.head.state !== 'active' || this.dead.has(machine.name)) return;
    agent.assignment = this.assignmentOf(machine) ?? agent.assignment;
    agent.pending = agent.assignment?.etcdSteps;
    agent.backupsWanted = backupsWantedOf(this.plan, machine);
  }

  kill(name, { noticed = true } = {}) {
    this.dead.add(name);
    // After a restart, an agent takes no step until it has heard from Slipway.
    if (this.agents.has(name)) this.agents.get(name).assignment = this.agents.get(name).pending = undefined;
    if (noticed) noticeDeath(this, name);
    else this.unnoticed.set(name, this.nowMs);
    return this;
  }

  /** All that can come back does. */
  revive() {
    for (const name of this.dead) if (this.vms.get(name)?.state !== 'missing') this.dead.delete(name);
    for (const { name, desired } of this.machines) if (desired === 'absent') this.dead.add(name);
    for (const [name, { state }] of this.vms) if (state === 'released') this.dead.add(name);
    return this;
  }

  /** Behind Slipway's back. */
  deleteVm(name) {
    const vm = this.vms.get(name);
    if (vm?.state !== 'running') return this;
    this.vms.set(name, { ...vm, state: 'missing' });
    return this.kill(name, { noticed: false });
  }

  /** Rounds of ten seconds. */
  wait(ms) {
    for (const until = this.nowMs + ms; this.nowMs < until; this.nowMs += 10_000 - this.roundMs) this.round();
    return this;
  }

  /** Every actor takes a turn. */
  round(skip = (_machine) => false) {
    this.renderer().pass().placer();
    for (const machine of this.machines) {
      this.vsphere(machine);
      if (skip(machine)) continue;
      this.receive(machine.name, this.work(machine));
      this.reply(machine);
    }
    this.deployer();
    this.nowMs += this.roundMs;
    for (const [name, atMs] of this.unnoticed) if (this.nowMs - atMs >= NODE_GRACE_MS) noticeDeath(this, name);
    return this.pass();
  }

  settle(skip = undefined) {
    for (let quiet = 0; quiet < 3;) {
      const before = JSON.stringify(this.plan);
      quiet = JSON.stringify(this.round(skip).plan) === before ? quiet + 1 : 0;
    }
    return this;
  }
}
