import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import express, { type RequestHandler, type Response } from 'express';

/** Trusted Types make the browser refuse any text as markup. The nonce is for the editor, which writes its own styles. */
const policyWith = (nonce: string) =>
  [
    "default-src 'none'",
    "script-src 'self'",
    `style-src 'self' 'nonce-${nonce}'`,
    "img-src 'self' data:",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join('; ');

function protect(response: Response): string {
  const nonce = randomBytes(16).toString('base64');
  response.set({
    'content-security-policy': policyWith(nonce),
    'x-content-type-options': 'nosniff',
    'x-frame-options': 'DENY',
    'referrer-policy': 'no-referrer',
    'cross-origin-opener-policy': 'same-origin',
  });
  return nonce;
}

/** The console's page and files, which hold no data and so need no token. What is not there passes on to the API. */
export function serveConsole(directory: string): RequestHandler {
  // Their names change with their contents.
  const assets = express.static(directory, { immutable: true, maxAge: '1y', redirect: false, setHeaders: protect });
  const readPage = () => readFile(join(directory, 'index.html'), 'utf8').catch(() => undefined);
  return async (request, response, next) => {
    const page = request.path === '/' && ['GET', 'HEAD'].includes(request.method) ? await readPage() : undefined;
    if (page !== undefined) {
      const nonce = protect(response);
      response.set('cache-control', 'no-store').type('html').send(page.replace('STYLE_NONCE', nonce));
    } else if (/^\/assets\/[\w-]+\.\w+$/.test(request.path)) assets(request, response, next);
    else next();
  };
}
