import { useState } from 'react';
import { Notice } from '../parts/notice';
import { failureOf, request } from '../server/request';
import { signIn } from '../server/session';

export function SignIn({ reason }: { reason: string | undefined }) {
  const [text, setText] = useState('');
  const [stay, setStay] = useState(false);
  const [refusal, setRefusal] = useState(reason && `You were signed out. ${reason}`);
  const [isBusy, setBusy] = useState(false);

  async function submit() {
    const token = text.trim();
    if (!/^[!-~]+$/.test(token)) {
      setRefusal('That is not a token. Paste it alone, with no spaces.');
      return;
    }
    setBusy(true);
    try {
      await request('whoami', { token });
      signIn(token, stay);
    } catch (error) {
      const { status, message, answer } = failureOf(error);
      setRefusal(status === 401 ? message : `${message} ${answer.fix}`);
      setBusy(false);
    }
  }

  return (
    <form
      className="card sign-in"
      onSubmit={(event) => {
        event.preventDefault();
        void submit();
      }}
    >
      <title>Sign in · Slipway</title>
      <h1>Sign in</h1>
      {refusal && <Notice tone="bad" title={refusal} />}
      <label className="field">
        Token
        <input
          {...{ type: 'password', autoComplete: 'off', autoFocus: true, required: true }}
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
      </label>
      <label className="check">
        <input type="checkbox" checked={stay} onChange={({ target }) => setStay(target.checked)} />
        Stay signed in on this screen
      </label>
      <button className="primary" disabled={isBusy}>
        Sign in
      </button>
      <p className="quiet">
        An admin makes tokens with <code>slipway token create</code>. Give a shared screen the role <code>viewer</code>.
      </p>
    </form>
  );
}
