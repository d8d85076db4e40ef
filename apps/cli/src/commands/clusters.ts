import { type Command, InvalidArgumentError } from 'commander';
import type { ApplyOptions } from '../clusters/apply';
import type { DeleteOptions } from '../clusters/delete';
import type { HistoryOptions } from '../clusters/history';
import type { KubeconfigOptions } from '../clusters/kubeconfig';
import type { RollbackOptions } from '../clusters/rollback';
import type { WaitOptions } from '../clusters/wait';
import type { PlanOptions } from '../plan/plan';
import type { PreflightOptions } from '../preflight/preflight';
import { declareGet } from './get';
import { declareInspections } from './inspections';
import { declareOperations } from './operations';
import {
  CLUSTER,
  examples,
  fileOption,
  outputOption,
  timeoutOption,
  WAIT,
  waitTimeoutOption,
  YES_TO_NAME,
  YES_TO_PLAN,
} from './options';

export function declareClusterCommands(program: Command): void {
  declarePreviews(program);

  program
    .command('apply')
    .description('Create or change a cluster from its spec')
    .addOption(fileOption())
    .option(...WAIT)
    .option(...YES_TO_PLAN)
    .option('--skip-preflight', 'create a cluster without checking vCenter, addresses and mirrors first')
    .addOption(waitTimeoutOption())
    .addOption(outputOption())
    .addHelpText('after', examples('apply -f cluster.yaml --wait', 'apply -f cluster.yaml -f groups/ --timeout 1h'))
    .action(async (options: ApplyOptions) => (await import('../clusters/apply')).apply(options));

  program
    .command('wait')
    .description('Show progress until a cluster is Ready')
    .argument(...CLUSTER)
    .addOption(timeoutOption())
    .addOption(outputOption())
    .addHelpText('after', examples('wait prod', 'wait prod --timeout 10m'))
    .action(async (name: string, options: WaitOptions) => (await import('../clusters/wait')).wait(name, options));

  declareGet(program.command('get').description("List clusters, or a cluster's machines or add-ons"));

  declareOperations(program);
  declareInspections(program);
  declareRevisions(program);

  program
    .command('kubeconfig')
    .description('Print a short-lived kubeconfig for a cluster')
    .argument(...CLUSTER)
    .option('--lifetime <duration>', 'how long it is valid, from 1m to 24h', '8h')
    .addOption(outputOption())
    .addHelpText('after', examples('kubeconfig prod > prod.kubeconfig', 'kubeconfig prod --lifetime 15m'))
    .action(async (name: string, options: KubeconfigOptions) =>
      (await import('../clusters/kubeconfig')).kubeconfig(name, options),
    );

  program
    .command('delete')
    .description('Delete a cluster with its VMs, ISOs, addresses and keys')
    .argument(...CLUSTER)
    .option(...YES_TO_NAME)
    .option('--wait', 'show progress, and exit 0 only when all of it is gone')
    .addOption(waitTimeoutOption())
    .addOption(outputOption())
    .addHelpText('after', examples('delete staging', 'delete staging --yes --wait'))
    .action(async (name: string, options: DeleteOptions) =>
      (await import('../clusters/delete')).deleteCluster(name, options),
    );
}

function declarePreviews(program: Command): void {
  program
    .command('plan')
    .description('Show what a spec would change, and which field causes it')
    .addOption(fileOption())
    .addOption(outputOption())
    .addHelpText('after', examples('plan -f cluster.yaml', 'plan -f cluster.yaml -o json'))
    .action(async (options: PlanOptions) => (await import('../plan/plan')).plan(options));

  program
    .command('preflight')
    .description("Check a spec's vCenter, template, addresses, images and files")
    .addOption(fileOption())
    .addOption(outputOption())
    .addHelpText('after', examples('preflight -f cluster.yaml'))
    .action(async (options: PreflightOptions) => (await import('../preflight/preflight')).preflight(options));
}

function declareRevisions(program: Command): void {
  program
    .command('history')
    .description("List a cluster's revisions: who changed what, and when")
    .argument(...CLUSTER)
    .option('--limit <count>', 'how many of the newest to list', positive, 50)
    .option('--revision <number>', 'print that revision as a spec', positive)
    .option('--show-secrets', 'with --revision, do not withhold private values')
    .addOption(outputOption())
    .addHelpText('after', examples('history prod', 'history prod --revision 3 --show-secrets > prod.yaml'))
    .action(async (name: string, options: HistoryOptions) =>
      (await import('../clusters/history')).history(name, options),
    );

  program
    .command('rollback')
    .description("Apply an earlier revision's spec as a new revision")
    .argument(...CLUSTER)
    .requiredOption('--to <number>', 'the revision, as history lists it', positive)
    .option(...WAIT)
    .option(...YES_TO_PLAN)
    .addOption(waitTimeoutOption())
    .addOption(outputOption())
    .addHelpText('after', examples('rollback prod --to 3', 'rollback prod --to 3 --yes --wait'))
    .action(async (name: string, options: RollbackOptions) =>
      (await import('../clusters/rollback')).rollback(name, options),
    );
}

function positive(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('It must be a whole number, from 1.');
  return Number(text);
}
