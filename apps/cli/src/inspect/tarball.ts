import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { createGzip } from 'node:zlib';
import { pack } from 'tar-stream';

/** Whether any tar, on any system, unpacks it below the folder that it is joined to. */
export function staysInside(path: string): boolean {
  return !/[\\\p{Cc}]/u.test(path) && path.split('/').every((part) => !['', '.', '..'].includes(part));
}

/** A .tar.gz with one top folder. It is compressed as it grows and kept in memory, so an interrupt leaves no file. */
export class Tarball {
  private readonly tar = pack();
  private readonly bytes = buffer(Readable.from(this.tar).pipe(createGzip()));

  constructor(private readonly folder: string) {
    this.tar.entry({ name: `${folder}/`, type: 'directory', mode: 0o700 });
  }

  add(path: string, text: string): Promise<void> {
    return new Promise((resolve, reject) => {
      const header = { name: `${this.folder}/${path}`, mode: 0o600 };
      this.tar.entry(header, Buffer.from(text), (error) => (error ? reject(error) : resolve()));
    });
  }

  finish(): Promise<Buffer> {
    this.tar.finalize();
    return this.bytes;
  }
}
