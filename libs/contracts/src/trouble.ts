import * as z from 'zod';

/** Something that a person must act on, found while running. A spec's own faults are `Problem`s. */
export const Trouble = z.object({ code: z.string(), message: z.string(), fix: z.string() });
export type Trouble = z.infer<typeof Trouble>;

/** Thrown by a responder that says no, and again in the caller. Any other error is a fault worth retrying. */
export class Refusal extends Error {
  constructor(readonly trouble: Trouble) {
    super(`${trouble.message} ${trouble.fix}`);
    this.name = 'Refusal';
  }
}

/** The words of anything that was thrown, for a trouble or a log. */
export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
