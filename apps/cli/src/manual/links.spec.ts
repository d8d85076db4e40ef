import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from '@jest/globals';
import { PAGES, proseOf } from './pages.fixture';

/** As GitHub makes them. */
const anchorsOf = (page) =>
  Array.from(proseOf(page).matchAll(/^#+ (.*)/gm), ([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

function leadsSomewhere(from, link) {
  const [path, anchor] = link.split('#');
  const target = path ? join(dirname(from), path) : from;
  return existsSync(target) && (anchor === undefined || anchorsOf(target).includes(anchor));
}

const linksOf = (page) =>
  Array.from(proseOf(page).matchAll(/\]\(([^)\s]+)\)/g), ([, link]) => link).filter((link) => !/^https?:/.test(link));

it.each(PAGES)('every link in %s leads to a file, and to a heading in it', (page) => {
  expect(linksOf(page).filter((link) => !leadsSomewhere(page, link))).toEqual([]);
});

it('would notice a missing page or heading', () => {
  const links = ['#limits', '#limit', 'docs/lab.md', 'docs/labs.md', 'docs/lab.md#nothing'];
  expect(links.filter((link) => leadsSomewhere('README.md', link))).toEqual(['#limits', 'docs/lab.md']);
});

it('has every page in the README', () => {
  expect(PAGES.filter((page) => !linksOf('README.md').includes(page))).toEqual(['README.md']);
});

it('has every page that the code names', () => {
  const files = ['apps', 'libs', 'tools', 'docker', 'examples']
    .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((path) => join(folder, path)))
    .filter((path) => /\.(tsx?|mjs|yaml)$/.test(path) && !path.endsWith('links.spec.ts'));
  const named = new Set(files.flatMap((path) => readFileSync(path, 'utf8').match(/\bdocs\/[\w-]+\.md/g) ?? []));
  expect(named.size).toBeGreaterThan(3);
  expect([...named].filter((page) => !PAGES.includes(page))).toEqual([]);
});
