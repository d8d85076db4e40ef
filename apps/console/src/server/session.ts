import { Store } from '../store';

const KEY = 'slipway.token';

export interface Session {
  readonly token?: string;
  /** Why the server ended the last one. */
  readonly reason?: string;
}

export const session = new Store<Session>({
  token: sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY) ?? undefined,
});

export function signIn(token: string, stay: boolean): void {
  (stay ? localStorage : sessionStorage).setItem(KEY, token);
  session.set({ token });
}

export function signOut(reason?: string): void {
  // Another tab may have stored a newer token.
  for (const storage of [sessionStorage, localStorage]) {
    if (storage.getItem(KEY) === session.get().token) storage.removeItem(KEY);
  }
  session.set({ reason });
}
