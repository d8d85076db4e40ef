import { randomUUID } from 'node:crypto';
import {
  type AgentQuestion,
  answerSubject,
  type MachineRef,
  nodeWakeSubject,
  openEnvelope,
  questionSubject,
  type ServiceRequest,
} from '@slipway/contracts';
import type { NatsConnection } from 'nats';
import type { Connections } from '../service/connections';

/** Outgoing messages. Inject it. */
export class Messenger {
  constructor(private readonly connections: Connections) {}

  /** Throws a `Refusal` when the responder says no. */
  async request<Request, Reply>(definition: ServiceRequest<Request, Reply>, body: Request): Promise<Reply> {
    const { subject, responder, timeoutMs } = definition;
    const reply = await this.connections.services
      .request(subject, JSON.stringify(body), { timeout: timeoutMs })
      .catch((cause: unknown) => {
        throw new Error(`${responder} did not answer ${subject}`, { cause });
      });
    return openEnvelope(definition, reply.json());
  }

  /** Asks an agent to sync now. If the message is lost, its next regular sync does the same. */
  wake(machine: MachineRef): void {
    this.agents.publish(nodeWakeSubject(machine));
  }

  /** Throws a `Refusal` when the agent says no. */
  async ask<Request, Reply>(
    machine: MachineRef,
    question: AgentQuestion<Request, Reply>,
    body: Request,
  ): Promise<Reply> {
    const options = { timeout: question.timeoutMs, noMux: true, reply: answerSubject(machine, randomUUID()) };
    const reply = await this.agents.request(questionSubject(machine, question.verb), JSON.stringify(body), options);
    return openEnvelope(question, reply.json());
  }

  private get agents(): NatsConnection {
    if (!this.connections.agents) throw new Error("this service has no connection to the agents' account");
    return this.connections.agents;
  }
}
