import { Module } from '@nestjs/common';
import { APP_FILTER, APP_GUARD, APP_INTERCEPTOR, NestFactory } from '@nestjs/core';
import type { MicroserviceOptions } from '@nestjs/microservices';
import { ExpressAdapter, type NestExpressApplication } from '@nestjs/platform-express';
import { type Application, type Launch, Metrics, type ServiceDefinition, Settings } from '@slipway/runtime';
import { AccessController } from './access/access.controller';
import { AccessGuard } from './access/access.guard';
import { ApiTokens } from './access/api-tokens';
import { TokenChanges } from './access/token-changes';
import { AddressLedger } from './addresses/address-ledger';
import { AgentProgram } from './agents/agent-program';
import { DistressCalls } from './agents/distress-calls';
import { EnrolmentController } from './agents/enrolment.controller';
import { Enrolments } from './agents/enrolments';
import { NodeController } from './agents/node.controller';
import { NodeSupplies } from './agents/node-supplies';
import { AuditLog } from './audit/audit-log';
import { AuditController } from './audit/audit.controller';
import { Auditor } from './audit/auditor';
import { BACKUPS } from './backups/backups.controller';
import { ClientCertificates } from './certificates/client-certificates';
import { ChangesController } from './changes/changes.controller';
import { History } from './changes/history';
import { Planner } from './changes/planner';
import { ClusterRecords } from './clusters/cluster-records';
import { ClustersController } from './clusters/clusters.controller';
import { Deletion } from './clusters/deletion';
import { Orders } from './clusters/orders';
import { Rechecks } from './clusters/rechecks';
import { Revisions } from './clusters/revisions';
import { StatusFeed } from './clusters/status-feed';
import { Config } from './config';
import { serveConsole } from './console/serve-console';
import { ErrorFilter } from './http/error.filter';
import { INSPECTION } from './inspection/inspection.controller';
import { ClusterMetrics } from './metrics/cluster-metrics';
import { observeRequests } from './metrics/observe-requests';
import { OpenApiController } from './openapi/openapi.controller';
import { PREFLIGHT } from './preflight/preflight.controller';
import { Proposals } from './proposals/proposals';
import { Quotations } from './redaction/quotations';
import { Redactions } from './redaction/redactions';
import { AddonSecrets } from './secrets/addon-secrets';
import { ClusterKeys } from './secrets/cluster-keys';
import { KeyKeeper } from './secrets/key-keeper';
import { NamedSecrets } from './secrets/named-secrets';
import { SecretsController } from './secrets/secrets.controller';
import { Vault } from './secrets/vault';
import { ServicesController } from './services.controller';
import { SpecWork } from './work/spec-work';

@Module({
  controllers: [
    AccessController,
    AuditController,
    ChangesController,
    ClustersController,
    EnrolmentController,
    NodeController,
    OpenApiController,
    SecretsController,
    ServicesController,
    ...BACKUPS.controllers,
    ...INSPECTION.controllers,
    ...PREFLIGHT.controllers,
  ],
  providers: [
    { provide: Config, useFactory: (settings: Settings) => new Config(settings), inject: [Settings] },
    { provide: APP_GUARD, useClass: AccessGuard },
    { provide: APP_INTERCEPTOR, useExisting: Auditor },
    { provide: APP_FILTER, useClass: ErrorFilter },
    AddonSecrets,
    AddressLedger,
    AgentProgram,
    ApiTokens,
    AuditLog,
    Auditor,
    ClientCertificates,
    ClusterKeys,
    ClusterMetrics,
    ClusterRecords,
    Deletion,
    DistressCalls,
    Enrolments,
    History,
    KeyKeeper,
    NamedSecrets,
    NodeSupplies,
    Orders,
    Planner,
    Proposals,
    Rechecks,
    Revisions,
    SpecWork,
    StatusFeed,
    Quotations,
    Redactions,
    TokenChanges,
    Vault,
    ...BACKUPS.providers,
    ...INSPECTION.providers,
    ...PREFLIGHT.providers,
  ],
})
class SpecStoreModule {}

async function launch({ root, options, strategy, settings }: Launch, threadProgram?: URL): Promise<Application> {
  const { listen, tls, consoleDirectory } = new Config(settings);
  // eslint-disable-next-line @typescript-eslint/no-unsafe-class-instance-assignment -- Nest declares its options as a class.
  const application = await NestFactory.create<NestExpressApplication>(root, new ExpressAdapter(), {
    ...options,
    httpsOptions: { cert: tls.cert, key: tls.key },
    // Each route reads its own body, after the caller has been let in.
    bodyParser: false,
    forceCloseConnections: true,
  });
  application.disable('x-powered-by').disable('etag');
  application.use(observeRequests(application.get(Metrics)));
  application.use(serveConsole(consoleDirectory));

  // First, so that a replica with the wrong key changes nothing.
  await application.get(Vault).checkMasterKey();
  await Promise.all([application.get(ApiTokens).addFirst(), application.get(AgentProgram).publish()]);

  application.connectMicroservice<MicroserviceOptions>({ strategy });
  await application.startAllMicroservices();
  // After all that needs NATS, since a start that is tried again must leave no thread behind.
  if (threadProgram) application.get(SpecWork).useThreads(threadProgram);
  await application.listen(listen.port, listen.host);
  return application;
}

export function defineSpecStore(threadProgram?: URL): ServiceDefinition {
  return { name: 'spec-store', module: SpecStoreModule, launch: (parts) => launch(parts, threadProgram) };
}
