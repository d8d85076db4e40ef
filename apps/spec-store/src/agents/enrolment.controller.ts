import { Controller, Get, HttpCode, Ip, Param, Post, StreamableFile } from '@nestjs/common';
import { type AgentIdentity, Digest, DistressRequest, EnrolRequest, RenewRequest } from '@slipway/contracts';
import { Requires } from '../access/access.guard';
import { Unaudited } from '../audit/audited';
import { JsonBody, parsed } from '../http/parsed';
import { AgentProgram } from './agent-program';
import { DistressCalls } from './distress-calls';
import { Enrolments } from './enrolments';

const BODY_LIMIT_BYTES = 4_096;

/** What a new VM calls before it has an identity. */
@Controller('v1')
export class EnrolmentController {
  constructor(
    private readonly enrolments: Enrolments,
    private readonly agent: AgentProgram,
    private readonly distress: DistressCalls,
  ) {}

  @Get('agent/:digest')
  @Requires('anyone')
  async download(@Param('digest', parsed(Digest)) digest: string): Promise<StreamableFile> {
    return new StreamableFile(await this.agent.read(digest), { type: 'text/javascript' });
  }

  @Post('enrol')
  @HttpCode(200)
  @Requires('anyone')
  @Unaudited()
  enrol(@JsonBody(EnrolRequest, BODY_LIMIT_BYTES) request: EnrolRequest, @Ip() from: string): Promise<AgentIdentity> {
    return this.enrolments.enrol(request, from.replace(/^::ffff:/, ''));
  }

  @Post('enrol/renew')
  @HttpCode(200)
  @Requires('anyone')
  @Unaudited()
  renew(@JsonBody(RenewRequest, BODY_LIMIT_BYTES) request: RenewRequest): Promise<AgentIdentity> {
    return this.enrolments.renew(request);
  }

  @Post('distress')
  @HttpCode(204)
  @Requires('anyone')
  @Unaudited()
  callInDistress(@JsonBody(DistressRequest, 2 * BODY_LIMIT_BYTES) request: DistressRequest): Promise<void> {
    return this.distress.take(request);
  }
}
