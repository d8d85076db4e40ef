import { expect, it } from '@jest/globals';
import { formatDuration } from '@slipway/presentation';
import fc from 'fast-check';
import { oneLine, printableJson } from './printable';

const piece = fc.constantFrom(
  '\x1b[2J',
  '\x1b]0;title\x07',
  '\x1b',
  '\x9b',
  '\r',
  '\n',
  '\b',
  '\x7f',
  '\u202e',
  'é',
  'a',
);
const hostile = fc.string({ unit: fc.oneof(piece, fc.string({ unit: 'binary', maxLength: 2 })) });

it('leaves no control character in a line', () => {
  fc.assert(
    fc.property(hostile, (text) => !/[\p{Cc}\u202e]/u.test(oneLine(text))),
    { seed: 1 },
  );
  expect(oneLine('\x1b[31mcafé\x1b[0m  is\r\n\tdown')).toBe('café  is down');
});

it('escapes control characters in JSON and keeps the value', () => {
  fc.assert(
    fc.property(hostile, (text) => {
      expect(printableJson(text)).not.toMatch(/[\p{Cc}\u202e]/u);
      expect(JSON.parse(printableJson({ text }))).toEqual({ text });
    }),
    { seed: 1 },
  );
});

it.each([
  [-5, '0s'],
  [59, '59s'],
  [60, '1m'],
  [250, '4m10s'],
  [3_605, '1h'],
  [266_400, '3d2h'],
])('writes %i seconds as %s', (seconds, text) => {
  expect(formatDuration(seconds * 1000)).toBe(text);
});
