import { createHash } from 'node:crypto';
import type { BlobStoreDefinition } from '@slipway/contracts';
import { headers, type JetStreamClient, type JetStreamManager } from 'nats';
import { readLast, readSubjects } from './reading';

const CHUNK_BYTES = 512 * 1024;

const digestOfBytes = (bytes: Uint8Array) => `sha256:${createHash('sha256').update(bytes).digest('hex')}`;

/**
 * Immutable contents, stored in chunks under their digest. NATS's own object store removes the first writer's chunks
 * when a second one stores the same name, which breaks a reader in between; here both write the same bytes to the
 * same subjects.
 */
export class Blobs {
  private readonly stream: string;

  constructor(
    private readonly definition: BlobStoreDefinition,
    private readonly jetstream: JetStreamClient,
    private readonly manager: JetStreamManager,
  ) {
    this.stream = `OBJ_${definition.name}`;
  }

  async put(scope: string, bytes: Uint8Array): Promise<string> {
    const digest = digestOfBytes(bytes);
    if (await this.readChunk(scope, digest, 0)) return digest;
    const count = Math.max(1, Math.ceil(bytes.length / CHUNK_BYTES));
    const about = headers();
    about.set('Chunks', String(count));
    // The first chunk goes last: once it is there, all are.
    for (let index = count - 1; index >= 0; index--) {
      const chunk = bytes.subarray(index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES);
      await this.jetstream.publish(this.subjectOf(scope, digest, index), chunk, { headers: about });
    }
    return digest;
  }

  async get(scope: string, digest: string): Promise<Buffer | undefined> {
    const first = await this.readChunk(scope, digest, 0);
    if (!first) return undefined;
    const chunks = [first.data];
    for (let index = 1; index < Number(first.header.get('Chunks')); index++) {
      const chunk = await this.readChunk(scope, digest, index);
      if (chunk) chunks.push(chunk.data);
    }
    const bytes = Buffer.concat(chunks);
    if (digestOfBytes(bytes) !== digest) throw new Error(`${digest} in ${this.definition.name} is damaged`);
    return bytes;
  }

  async holdsAnyOf(scope: string): Promise<boolean> {
    const state = await readSubjects(this.manager, this.stream, this.subjectsOf(scope));
    return Object.keys(state.subjects ?? {}).length > 0;
  }

  async purge(scope: string): Promise<void> {
    await this.manager.streams.purge(this.stream, { filter: this.subjectsOf(scope) });
  }

  private readChunk(scope: string, digest: string, index: number) {
    return readLast(this.manager, this.stream, this.subjectOf(scope, digest, index));
  }

  private subjectsOf(scope: string): string {
    return `$O.${this.definition.name}.${scope}.>`;
  }

  private subjectOf(scope: string, digest: string, index: number): string {
    return `$O.${this.definition.name}.${scope}.${digest}.${index}`;
  }
}
