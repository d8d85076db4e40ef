import type { Caller } from '@slipway/contracts';
import { useEffect } from 'react';
import { Failed, Loading } from '../parts/states';
import { session } from '../server/session';
import { useAnswer } from '../server/use-answer';
import { useStore } from '../store';
import { CallerContext } from './caller';
import { Frame } from './frame';
import { Pages } from './pages';
import { SignIn } from './sign-in';

const RETRY_MS = 5_000;

export function App() {
  const { token, reason } = useStore(session);
  if (token !== undefined) return <SignedIn key={token} />;
  return (
    <Frame>
      <SignIn reason={reason} />
    </Frame>
  );
}

function SignedIn() {
  const { answer: caller, failure, retry } = useAnswer<Caller>('whoami');
  // Nobody stands by a wall to press the button.
  useEffect(() => {
    const timer = failure && setTimeout(retry, RETRY_MS);
    return () => clearTimeout(timer);
  }, [failure, retry]);

  return (
    <CallerContext value={caller}>
      <Frame>{caller ? <Pages /> : failure ? <Failed failure={failure} retry={retry} /> : <Loading />}</Frame>
    </CallerContext>
  );
}
