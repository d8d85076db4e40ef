import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { yaml } from '@codemirror/lang-yaml';
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { lintGutter, lintKeymap } from '@codemirror/lint';
import { EditorView, highlightActiveLine, highlightSpecialChars, keymap, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';

const colours = HighlightStyle.define([
  { tag: tags.propertyName, color: 'var(--busy)' },
  { tag: tags.string, color: 'var(--good)' },
  { tag: [tags.comment, tags.meta, tags.punctuation], color: 'var(--quiet)' },
]);

/** Tab is not bound, so it moves the focus on as it does elsewhere. */
export const EXTENSIONS = [
  ...[lineNumbers(), lintGutter(), history(), highlightActiveLine(), highlightSpecialChars()],
  ...[yaml(), syntaxHighlighting(colours), EditorView.lineWrapping],
  keymap.of([...defaultKeymap, ...historyKeymap, ...lintKeymap]),
  EditorView.contentAttributes.of({ 'aria-label': 'Spec', tabindex: '0' }),
  EditorView.cspNonce.of(document.querySelector<HTMLElement>('meta[name=style-nonce]')?.nonce ?? ''),
];
