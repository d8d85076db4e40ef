import { type Command, Option } from 'commander';
import type { GetOptions } from '../clusters/listing';
import { CLUSTER, examples } from './options';

const load = () => import('../clusters/get');

export function declareGet(get: Command): void {
  const listing = (kind: string) =>
    get
      .command(`${kind}s`)
      .alias(kind)
      .option('-w, --watch', 'after the list, print a row for each change')
      .option('--no-headers', 'leave out the names of the columns')
      .addOption(
        new Option('-o, --output <format>', 'how to print the result; wide has more columns')
          .choices(['text', 'json', 'wide', 'name'])
          .default('text'),
      );

  get.addHelpText('after', examples('get clusters', 'get machines prod --watch', 'get addons prod -o json'));
  listing('cluster')
    .description('List the clusters')
    .addHelpText('after', examples('get clusters', 'get clusters -o wide --watch', 'get clusters -o json'))
    .action(async (options: GetOptions) => (await load()).getClusters(options));
  listing('machine')
    .description("List a cluster's machines")
    .argument(...CLUSTER)
    .addHelpText('after', examples('get machines prod', 'get machines prod --watch', 'get machines prod -o name'))
    .action(async (name: string, options: GetOptions) => (await load()).getMachines(name, options));
  listing('addon')
    .description("List a cluster's add-ons")
    .argument(...CLUSTER)
    .addHelpText('after', examples('get addons prod', 'get addons prod --no-headers'))
    .action(async (name: string, options: GetOptions) => (await load()).getAddons(name, options));
}
