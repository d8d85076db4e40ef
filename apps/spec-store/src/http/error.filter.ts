import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import { type ApiError, Refusal } from '@slipway/contracts';
import { Log } from '@slipway/runtime';
import type { Response } from 'express';
import { InvalidSpec, type RefusalCode } from '../refusals';

const STATUS: Partial<Record<string, number>> = {
  BadRequest: 400,
  Unauthenticated: 401,
  EnrolmentRefused: 403,
  Forbidden: 403,
  NotFound: 404,
  SecretMissing: 409,
  Conflict: 409,
  Stale: 412,
  TooLarge: 413,
  InvalidSpec: 422,
  TooManyRequests: 429,
  StateDamaged: 500,
  BackupNotFound: 404,
  BackupUnfit: 409,
  BackupFormatNewer: 409,
  BackupStoreUnreachable: 502,
  AgentUnreachable: 502,
} satisfies Record<RefusalCode | 'BackupNotFound', number>;

/** The one place where errors become HTTP answers. */
@Catch()
export class ErrorFilter implements ExceptionFilter {
  constructor(private readonly log: Log) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const response = host.switchToHttp().getResponse<Response>();
    const [status, body] = this.describe(error);
    if (response.headersSent) response.destroy();
    else response.status(status).json(body);
  }

  private describe(error: unknown): [number, ApiError] {
    if (error instanceof Refusal) {
      const problems = error instanceof InvalidSpec ? [...error.problems] : undefined;
      return [STATUS[error.trouble.code] ?? 400, { ...error.trouble, problems }];
    }
    if (error instanceof HttpException && error.getStatus() < 500) {
      const fix = 'Check the address, and that the client is not newer than the server.';
      // The framework's message quotes the address, into which a token may have been pasted.
      const message = error.getStatus() === 404 ? 'This server has no such route.' : 'The address cannot be read.';
      return [error.getStatus(), { code: 'NoSuchRoute', message, fix }];
    }
    this.log.error({ err: error }, 'request failed');
    return [500, { code: 'Failed', message: 'The server failed.', fix: "Try again; spec-store's log has the cause." }];
  }
}
