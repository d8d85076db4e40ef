import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import { chromiumBinary, QUIET_CHROMIUM_FLAGS } from '@slipway/testbed';
import axe from 'axe-core';
import { chromium } from 'playwright-core';

/** A directory for a picture of each page that axe checks. */
const SCREENSHOTS = process.env.SLIPWAY_SCREENSHOTS;

/** Chromium, with a note of all that no page of the console may do. */
export class ConsoleBrowser {
  readonly offences = [];

  private constructor(
    private readonly browser,
    readonly url,
  ) {}

  static async start(url) {
    const browser = await chromium.launch({ executablePath: await chromiumBinary(), args: QUIET_CHROMIUM_FLAGS });
    return new ConsoleBrowser(browser, url);
  }

  /** A page with storage of its own. */
  async open(route = '') {
    const context = await this.browser.newContext({
      viewport: { width: 1_400, height: 900 },
      permissions: ['clipboard-write'],
    });
    context.setDefaultTimeout(30_000);
    context.on('request', (request) => request.url().startsWith(this.url) || this.offences.push(request.url()));
    context.on('weberror', (error) => this.offences.push(error.error().message));
    context.on('console', (line) => /Content Security|Trusted/.test(line.text()) && this.offences.push(line.text()));
    const page = await context.newPage();
    await page.goto(this.url + route);
    return page;
  }

  stop() {
    return this.browser.close();
  }
}

export async function signIn(page, token) {
  await page.getByLabel('Token').fill(token);
  await page.keyboard.press('Enter');
}

export const see = (within, text) => within.getByText(text).first().waitFor();
export const button = (page, name) => page.getByRole('button', { name, exact: true });
export const card = (page, name) => page.getByRole('region', { name, exact: true });
export const openTab = (page, name) => page.getByRole('navigation').getByRole('link', { name }).click();
export const focusOf = (page) =>
  page.evaluate('document.activeElement.ariaLabel ?? document.activeElement.textContent');

export async function writeSpec(page, text) {
  await page.getByRole('textbox', { name: 'Spec' }).focus();
  await page.keyboard.press('Control+a');
  await page.evaluate(`navigator.clipboard.writeText(${JSON.stringify(text)})`);
  await page.keyboard.press('Control+v');
}

/** In light and in dark. */
export async function expectAccessible(page, name) {
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source);
  for (const [colorScheme, options] of [
    ['dark', { runOnly: ['color-contrast', 'link-in-text-block'] }],
    ['light', {}],
  ]) {
    await page.emulateMedia({ colorScheme });
    if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, `${name}-${colorScheme}.png`) });
    const { violations } = await page.evaluate(
      `axe.run(${JSON.stringify({ ...options, resultTypes: ['violations'] })})`,
    );
    const grave = violations.filter(({ impact }) => ['serious', 'critical'].includes(impact));
    expect(grave.map(({ id, nodes }) => `${colorScheme}: ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`)).toEqual(
      [],
    );
  }
}

/** Stands in for the fleet's feed, with more clusters than the lab can hold and no heartbeats. */
export async function cannedFeed(page, clusters) {
  const feeds = new Set();
  const send = (line) => feeds.forEach((feed) => feed.write(`${JSON.stringify(line)}\n`));
  const server = createServer((_, response) => {
    feeds.add(response.once('close', () => feeds.delete(response)));
    send({ event: 'clusters', clusters });
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  await page.route('**/v1/fleet/watch', (route) =>
    route.continue({ url: `http://127.0.0.1:${server.address().port}/` }),
  );
  return { feeds, send };
}
