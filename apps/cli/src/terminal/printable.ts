import { stripVTControlCharacters } from 'node:util';

/** Control characters, and the marks that reorder text or break a line. */
const UNSAFE = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

/** Keeps line breaks and tabs, and drops all else that a terminal would obey. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(UNSAFE, (character) => ('\n\t'.includes(character) ? character : ''));
}

/** For text from a server or a node, which must not pass for a line of ours. */
export function oneLine(text: string): string {
  return printable(text)
    .split(/[\n\t]/)
    .map((part) => part.trim())
    .filter((part) => part !== '')
    .join(' ');
}

/** JSON escapes only the C0 controls by itself. The rest are escaped too, so the value is kept and harmless. */
export function printableJson(value: unknown, indent = 2): string {
  return JSON.stringify(value, null, indent).replace(UNSAFE, (character) =>
    character === '\n' ? character : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
