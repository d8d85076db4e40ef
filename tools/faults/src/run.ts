import { randomInt } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '@slipway/contracts';
import { Checks, Violations } from './checks/checks';
import type { Fault } from './faults/fault';
import { Random } from './random';
import { Foreigners } from './site/foreigners';
import { type Site, startSite } from './site/site';
import { Tenant } from './tenant';
import { poll, rest } from './waiting';

export interface RunOptions {
  readonly seed: string;
  readonly dist: string;
  /** Gets the stores, each process's log, and `story.log`, which has every request and fault. */
  readonly directory: string;
  readonly onStop: (stop: () => Promise<unknown>) => void;
}

const CHECK_EVERY_MS = 1_000;
/** Under the services' slow sweep, so that a lost event fails the run and is not made good by that timer. */
const PATIENCE_MS = 240_000;

/** One run: the site, its users, the faults that struck and what went wrong. */
export class Run {
  readonly struck: string[] = [];
  readonly tenants: Tenant[] = [];
  readonly foreigners: Foreigners;
  readonly checks: Checks;
  readonly random: Random;
  private readonly began = Date.now();
  private readonly failed = new AbortController();
  /** Not from the seed: two runs on one machine must not share addresses. */
  private readonly network = `127.${randomInt(16, 250)}`;

  private constructor(
    readonly site: Site,
    readonly violations: Violations,
    private readonly options: RunOptions,
  ) {
    setMaxListeners(0, this.failed.signal);
    this.foreigners = new Foreigners(site);
    this.checks = new Checks(site, this.foreigners, violations);
    this.random = new Random(options.seed);
  }

  static async start(options: RunOptions): Promise<Run> {
    const violations = new Violations();
    return new Run(await startSite({ ...options, onHarm: violations.add }), violations, options);
  }

  /** Aborts at the first violation. */
  get signal(): AbortSignal {
    return this.failed.signal;
  }

  async addTenant(): Promise<Tenant> {
    const { site, checks, foreigners, signal, note } = this;
    const name = `c${this.tenants.length}`;
    const around = { site, checks, foreigners, signal, note, patienceMs: PATIENCE_MS };
    const tenant = new Tenant(name, `${this.network}.${this.tenants.length}`, this.random.fork(name), around);
    this.tenants.push(tenant);
    await Promise.all([tenant.storeLogin(), foreigners.plantVm(`${name}-workers-bcdfg`)]);
    return tenant;
  }

  async inject(fault: Fault, random: Random, signal: AbortSignal): Promise<void> {
    const kind = await fault({ site: this.site, random, signal });
    if (kind === undefined) return;
    this.struck.push(kind);
    this.note(`fault ${this.struck.length} is over: ${kind}`);
  }

  /** Checks all along, and once more at the end. A script that throws has not settled. */
  async play(script: (run: Run) => Promise<unknown>): Promise<void> {
    const over = new AbortController();
    const watching = (async () => {
      while (!over.signal.aborted) {
        await this.checks.run().catch(() => undefined);
        if (this.violations.all.length > 0) this.failed.abort();
        await rest(CHECK_EVERY_MS, over.signal);
      }
    })();
    await script(this).catch(this.fail);
    over.abort();
    await watching;
    if (!(await poll(() => this.checks.run().then(() => true), 60_000)))
      this.fail(new Error('The state cannot be read'));
  }

  readonly fail = (error: unknown): void => {
    if (!this.signal.aborted) this.violations.add(messageOf(error), 'settling');
    this.failed.abort();
  };

  readonly note = (line: string): void => {
    appendFileSync(join(this.options.directory, 'story.log'), `${new Date().toISOString()} ${line}\n`);
  };

  describe(): string {
    const sum = (what: keyof Tenant['done']) => this.tenants.reduce((total, { done }) => total + done[what], 0);
    const kinds = [...new Set(this.struck)].sort();
    return [
      `Seed ${this.options.seed}: ${this.struck.length} faults in ${Math.round((Date.now() - this.began) / 1_000)} s.`,
      `${sum('created')} clusters created, ${sum('scaled')} scalings, ${sum('deleted')} deleted; ${this.checks.vmsSeen} VMs.`,
      ...kinds.map((kind) => `${String(this.struck.filter((one) => one === kind).length).padStart(5)}  ${kind}`),
      ...this.violations.all,
    ].join('\n');
  }
}
