import { type ReactNode, use, useEffect, useRef } from 'react';
import { signOut } from '../server/session';
import { CallerContext } from './caller';
import { confirmLeaving } from './route';
import { ThemeSwitch } from './theme-switch';

function focusSearch(event: KeyboardEvent): void {
  const isTyping = (event.target as Element).closest('input:not([type=checkbox]), select, [contenteditable]');
  const search = document.querySelector<HTMLElement>('input[type=search]');
  if (event.key !== '/' || event.ctrlKey || event.metaKey || isTyping || !search) return;
  event.preventDefault();
  search.focus();
}

export function Frame({ children }: { children: ReactNode }) {
  const caller = use(CallerContext);
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    addEventListener('keydown', focusSearch);
    return () => removeEventListener('keydown', focusSearch);
  }, []);

  return (
    <>
      <header className="top">
        <button className="skip" onClick={() => main.current?.focus()}>
          Skip to content
        </button>
        <a className="brand" href="#/">
          Slipway
        </a>
        <ThemeSwitch />
        {caller && (
          <>
            <span className="caller" title={`Slipway ${caller.serverVersion}`}>
              {caller.name} <span className="badge">{caller.role}</span>
            </span>
            <button onClick={() => confirmLeaving() && signOut()}>Sign out</button>
          </>
        )}
      </header>
      <main ref={main} tabIndex={-1}>
        {children}
      </main>
    </>
  );
}
