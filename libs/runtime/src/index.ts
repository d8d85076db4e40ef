export { BrokerKeys, createBrokerKeys, createCredentials, signAgentJwt } from './broker/accounts';
export { type Broker, launchBroker, type LaunchOptions } from './broker/broker';
export { type BrokerCluster, type BrokerMember, launchBrokerCluster } from './broker/broker-cluster';
export { type BrokerUser, credentialSettings } from './broker/broker-files';
export { type MemberPlace, writeBrokerClusterFiles } from './broker/cluster-files';
export { natsKeyOf } from './broker/nats-key';
export { awaitLeaders, provision, TooFewMembers } from './broker/provision';
export { connectPatiently } from './broker/wait-for-broker';
export { Answers, type Change, type NodeCall, OnChange } from './messaging/handlers';
export { Messenger } from './messaging/messenger';
export { logAbout, withLogContext } from './observability/log-context';
export { Metrics } from './observability/metrics';
export { coalesce } from './reconcile/coalesce';
export { type Loop, type PassResult, Reconciler } from './reconcile/reconciler';
export { Reconcilers } from './reconcile/reconcilers';
export { Turnstile } from './reconcile/turnstile';
export { closeConnections, isSupportedServer, openConnections } from './service/connections';
export { endProcess } from './service/end-process';
export { createLog, Log } from './service/log';
export { runService } from './service/run-service';
export { type Environment, LogSettings, NatsSettings, Settings } from './service/settings';
export {
  type Application,
  type Launch,
  type RunningService,
  type ServiceDefinition,
  startService,
} from './service/start-service';
export { Blobs } from './state/blobs';
export { Bucket, type Entry } from './state/bucket';
export { Conflict } from './state/conflict';
export { EventLog } from './state/event-log';
export { describeHold, liftHold, placeHold, readHold } from './state/hold';
export { Mirror } from './state/mirror';
export type { Presence } from './state/presence';
export * from './state/sealing';
export { State } from './state/state';
export * from './state/transfer';
