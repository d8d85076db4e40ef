import { describe, expect, it } from '@jest/globals';
import { createKeyPair } from '@slipway/pki';
import fc from 'fast-check';
import { buildRedaction, REMOVED } from './redaction';

describe('redaction', () => {
  it('removes a known value in each form, wherever it stands', () => {
    const forms = [
      (text) => text,
      (text) => JSON.stringify(text),
      encodeURIComponent,
      (text) => Buffer.from(text).toString('base64'),
    ];
    const value = fc.string({ minLength: 8 }).map((text) => `s${text}t`);
    const property = fc.property(value, fc.string(), fc.constantFrom(...forms), (secret, around, form) => {
      expect(buildRedaction([secret])(around + form(secret) + around)).not.toContain(form(secret));
    });
    fc.assert(property, { seed: 8 });
  });

  const { privateKey } = createKeyPair();
  it.each([
    [`key ${privateKey}`, 'key #\n'],
    [privateKey.split('\n')[1], '#'],
    ['Authorization: Bearer abc.def-123', 'Authorization: Bearer #'],
    ['eyJhbGciOiJFUzI1NiJ9.eyJzdWIiOiJhIn0.c2lnbmF0dXJl', '#'],
    ['https://me:hunter2@proxy.test:3128', 'https://me:#@proxy.test:3128'],
    ['DB_PASSWORD=hunter2 {"token": "a b"}', 'DB_PASSWORD=# {"token": #}'],
    ['b3Bl'.repeat(18).slice(2), '#'],
    ['    client-key-data: LS0tLS1CRUdJTg==', '    client-key-data: #'],
    ['token: abcdef.0123456789abcdef', 'token: #'],
    ['login --password hunter2 --user me', 'login --password # --user me'],
    ['cannot read the token: permission denied', undefined],
    ['root pw, but not pwd', 'root #, but not pwd'],
    ['--token-auth-file=/a, Basic authentication, secret "a" is missing', undefined],
    ['a1'.repeat(32), undefined],
  ])('makes of line %# what it should', (line, expected) => {
    expect(buildRedaction(['pw'])(line).replaceAll(REMOVED, '#')).toBe(expected ?? line);
  });
});
