const KINDS: Partial<Record<string, string>> = { '+': 'added', '-': 'removed', '@': 'hunk' };

/** The hunks of a unified diff. */
export function Diff({ hunks }: { hunks: string }) {
  return (
    <pre className="code">
      {hunks.split('\n').map((line, index) => (
        <span key={index} className={KINDS[line.charAt(0)]}>
          {line}
          {'\n'}
        </span>
      ))}
    </pre>
  );
}
