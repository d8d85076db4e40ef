import { Store, useStore } from '../store';

export interface Route {
  readonly path: readonly string[];
  readonly query: URLSearchParams;
}

/** Routes are in the fragment, so the server has one page and no path that could shadow the API's. */
const fragment = new Store(location.hash);

let unsaved: { readonly discard: () => void } | undefined;

/** Until the returned function is called, leaving the page needs a yes. */
export function guardUnsaved(discard: () => void): () => void {
  unsaved = { discard };
  return () => (unsaved = undefined);
}

export function confirmLeaving(): boolean {
  if (unsaved && !confirm('Your edit has not been applied. Leave and lose it?')) return false;
  unsaved?.discard();
  return true;
}

addEventListener('beforeunload', (event) => unsaved && event.preventDefault());
addEventListener('hashchange', () => {
  if (confirmLeaving()) fragment.set(location.hash);
  else history.pushState(null, '', fragment.get());
});

export function leaveSaved(link: string): void {
  unsaved?.discard();
  unsaved = undefined;
  location.hash = link;
}

function parse(hash: string): Route {
  const [path = '', ...query] = hash.slice(1).split('?');
  return { path: path.split('/').filter(Boolean), query: new URLSearchParams(query.join('?')) };
}

export const useRoute = (): Route => parse(useStore(fragment));

/** Keeps a page's choices in its address, with no new step in the history. An empty value is left out. */
export function setQuery(changes: Readonly<Record<string, string>>): void {
  const { path, query } = parse(fragment.get());
  for (const [name, value] of Object.entries(changes)) {
    if (value === '') query.delete(name);
    else query.set(name, value);
  }
  fragment.set(`#/${path.join('/')}${query.size > 0 ? `?${query.toString()}` : ''}`);
  history.replaceState(null, '', fragment.get());
}

export const clusterLink = (name: string, tab = '') => `#/clusters/${name}${tab && `/${tab}`}`;
