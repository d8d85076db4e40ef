import { setDiagnostics } from '@codemirror/lint';
import { EditorView } from '@codemirror/view';
import { type Ref, useEffect, useEffectEvent, useImperativeHandle, useLayoutEffect, useRef } from 'react';
import { flushSync } from 'react-dom';
import { isInDraft } from './draft';
import { EXTENSIONS } from './extensions';
import { rangeOf } from './marks';
import type { Problem } from './problems';

export interface CodeEditorHandle {
  goTo(problem: Problem): void;
}

interface Props {
  readonly ref: Ref<CodeEditorHandle>;
  readonly text: string;
  readonly problems: readonly Problem[] | undefined;
  readonly isLocked: boolean;
  readonly onChange: (text: string) => void;
}

export function CodeEditor({ ref, text, problems, isLocked, onChange }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  const report = useEffectEvent((typed: string) => typed === text || onChange(typed));
  const create = useEffectEvent(() => {
    // At once, so that a late render never takes the text back to what it was a key ago.
    const listener = EditorView.updateListener.of(({ docChanged, state, transactions }) => {
      if (docChanged && !transactions.some((one) => one.isUserEvent('load')))
        flushSync(() => report(state.doc.toString()));
    });
    return new EditorView({ parent: parent.current ?? undefined, doc: text, extensions: [EXTENSIONS, listener] });
  });

  useLayoutEffect(() => {
    const view = (editor.current = create());
    return () => view.destroy();
  }, []);

  useLayoutEffect(() => {
    const view = editor.current;
    if (!view || view.state.doc.toString() === text) return;
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text }, userEvent: 'load' });
  }, [text]);

  useEffect(() => {
    const view = editor.current;
    if (!view) return;
    const marks = (problems ?? [])
      .filter((problem) => problem.line !== undefined && isInDraft(problem))
      .map((problem) => ({
        ...rangeOf(view.state.doc, problem),
        severity: 'error' as const,
        message: `${problem.message} ${problem.fix}`,
      }));
    view.dispatch(setDiagnostics(view.state, marks));
  }, [problems]);

  useImperativeHandle(ref, () => ({
    goTo(problem) {
      const view = editor.current;
      if (!view) return;
      const anchor = rangeOf(view.state.doc, problem).from;
      view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: 'center' }) });
      view.focus();
    },
  }));

  return <div ref={parent} className="editor" inert={isLocked} />;
}
