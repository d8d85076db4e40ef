import { type ReactNode, useEffect, useRef } from 'react';

/** Takes the focus when its page opens, as a page that was loaded would. */
export function Heading({ text, children }: { text: string; children?: ReactNode }) {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    scrollTo(0, 0);
    heading.current?.focus({ preventScroll: true });
  }, []);

  return (
    <div className="heading">
      <title>{`${text} · Slipway`}</title>
      {text !== 'Fleet' && (
        <a className="up" href="#/">
          Fleet
        </a>
      )}
      <h1 ref={heading} tabIndex={-1}>
        {text}
      </h1>
      {children}
    </div>
  );
}
