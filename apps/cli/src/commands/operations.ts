import type { Command } from 'commander';
import type { ResumeOptions } from '../clusters/pause';
import type { ReplaceOptions } from '../clusters/replace';
import { CLUSTER, examples, MACHINE, outputOption, type OutputOptions, WAIT, waitTimeoutOption } from './options';

/** What an operator does to a running cluster without changing its spec. */
export function declareOperations(program: Command): void {
  program
    .command('describe')
    .description("Show a cluster's state, and why anything is waiting")
    .argument(...CLUSTER)
    .addOption(outputOption())
    .addHelpText('after', examples('describe prod', 'describe prod -o json'))
    .action(async (name: string, options: OutputOptions) =>
      (await import('../describe/describe')).describe(name, options),
    );

  program
    .command('pause')
    .description("Stop adding, replacing and repairing a cluster's machines")
    .argument(...CLUSTER)
    .addOption(outputOption())
    .addHelpText('after', examples('pause prod'))
    .action(async (name: string, options: OutputOptions) => (await import('../clusters/pause')).pause(name, options));

  program
    .command('resume')
    .description('Go on with the work that a pause held back')
    .argument(...CLUSTER)
    .option(...WAIT)
    .addOption(waitTimeoutOption())
    .addOption(outputOption())
    .addHelpText('after', examples('resume prod', 'resume prod --wait'))
    .action(async (name: string, options: ResumeOptions) => (await import('../clusters/pause')).resume(name, options));

  program
    .command('replace')
    .description('Replace one machine with a new one')
    .argument(...CLUSTER)
    .argument(...MACHINE)
    .option('-y, --yes', 'do not ask first')
    .option('--wait', 'show progress, and exit 0 only when the machine has gone and the cluster is Ready')
    .option('--cancel', 'keep the machine after all, unless it has finished draining')
    .addOption(waitTimeoutOption())
    .addOption(outputOption())
    .addHelpText('after', examples('replace prod MACHINE --yes --wait', 'replace prod MACHINE --cancel'))
    .action(async (name: string, machine: string, options: ReplaceOptions) =>
      (await import('../clusters/replace')).replace(name, machine, options),
    );
}
