import { once } from 'node:events';
import { createServer } from 'node:http';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { clusterImages } from '@slipway/bundles';
import { nodeFiles, readSpec } from '@slipway/cluster-model';
import { parseImage } from '@slipway/manifests';
import { freePorts, until } from '@slipway/testbed';
import { editedSpec, problem, usePreflight } from '../preflight.fixture';
import { LOGIN, sha256, useMirrors } from './mirrors.fixture';

const { store, preflight } = usePreflight();
const mirrors = useMirrors();
const { document }: any = readSpec([{ name: 'a', text: editedSpec('first') }]);

describe('images', () => {
  const [PROXY, SECRET] = ['spec.assets.containerProxy', 'spec.assets.registrySecret'];
  const through = (host, registrySecret, more?) =>
    preflight((spec, workers) => {
      Object.assign(spec, { assets: { containerProxy: `${host}/k8s`, registrySecret }, trustedCAs: [mirrors.ca] });
      more?.(spec, workers);
    });
  const challenging = (realm) => (_, response) =>
    response.writeHead(401, { 'www-authenticate': `Bearer realm="${realm}"` }).end();
  let digest;

  beforeAll(async () => {
    await store.call('PUT', '/v1/secrets/right', LOGIN);
    await store.call('PUT', '/v1/secrets/wrong', { ...LOGIN, password: 'wrong' });
    for (const { path, tag } of clusterImages(document).map(({ source }) => parseImage(source)))
      await mirrors.push(`k8s/${path}`, tag);
    digest = await mirrors.push('k8s/a/b', '1');
  }, 120_000);

  describe.each(['basic', 'bearer'])('in a registry with a %s login', (kind) => {
    it('finds them by tag and by digest', async () => {
      const pinned = (spec) => (spec.hooks = [{ execContainer: { image: `quay.io/a/b:other@${digest}` } }]);
      const { outcomes } = await through(mirrors[kind], 'right', pinned);
      expect([outcomes('registry'), outcomes('image')]).toEqual([['passed'], ['passed']]);
    });

    it('names each missing one where it is written, and both digests of one that differs', async () => {
      const pin = `sha256:${'a'.repeat(64)}`;
      const { failures, lineOf } = await through(mirrors[kind], 'right', (spec, workers) => {
        workers.hooks = [{ execContainer: { image: `quay.io/a/b:1@${pin}` } }];
        const pod = { containers: [{ name: 'c', image: 'busybox:1' }] };
        spec.addons = [
          {
            name: 'own',
            content: JSON.stringify({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'p' }, spec: pod }),
          },
        ];
      });
      expect(failures).toEqual([
        problem('ImageNotFound', 'spec.addons[0].content', `${mirrors[kind]}/k8s/library/busybox:1`),
        problem('ImageDigestDiffers', 'spec.hooks[0].execContainer.image', `as ${digest}, but lacks the pinned ${pin}`),
      ]);
      expect(lineOf(failures[1])).toContain('image: quay.io/a/b:1');
    });

    it.each([
      ['wrong', SECRET, 'refused the login in the secret "wrong"'],
      [undefined, PROXY, 'asks for a login'],
    ])('fails once with the secret %s, and skips the images', async (secret, path, words) => {
      mirrors.tokenRequests = [];
      const { failures, outcomes } = await through(mirrors[kind], secret);
      expect([failures, outcomes('image')]).toEqual([[problem('RegistryLoginRefused', path, words)], ['skipped']]);
      expect(mirrors.tokenRequests).toHaveLength(kind === 'bearer' ? 1 : 0);
    });
  });

  it("blames the mirror's field for one of Slipway's own", async () => {
    const { failures } = await through(mirrors.basic, 'right', (spec) => (spec.kubernetesVersion = 'v1.33.4'));
    expect(failures).toContainEqual(problem('ImageNotFound', PROXY, 'kube-apiserver:v1.33.4'));
  });

  it('names a repository that the login may not pull, and checks the others', async () => {
    const { failures, outcomes } = await through(
      mirrors.bearer,
      'right',
      (spec) => (spec.hooks = [{ execContainer: { image: 'private:1' } }]),
    );
    expect(failures).toEqual([problem('ImageDenied', 'spec.hooks[0].execContainer.image', 'library/private:1')]);
    expect(outcomes('image').sort()).toEqual(['failed', 'passed']);
  });

  it('warns of a registry that it cannot reach or does not trust', async () => {
    const closed = await through(`127.0.0.1:${(await freePorts(1))[0]}`, 'right');
    expect([closed.ok, closed.warnings, closed.outcomes('image')]).toEqual([
      true,
      [problem('MirrorUnreachable', PROXY, 'ECONNREFUSED')],
      ['skipped'],
    ]);
    const untrusted = await through(mirrors.basic, 'right', (spec) => delete spec.trustedCAs);
    expect(untrusted.warnings).toEqual([problem('MirrorUntrusted', PROXY, 'does not trust')]);
  });

  it('fails for a certificate of another name, and for a web page', async () => {
    const misnamed = await through(mirrors.basic.replace('127.0.0.1', 'localhost'), 'right');
    expect(misnamed.failures).toEqual([problem('MirrorUntrusted', PROXY, 'would refuse')]);
    const portal = await mirrors.serve((_, response) =>
      response.writeHead(200, { 'content-type': 'text/html' }).end('<p>'),
    );
    expect((await through(portal, 'right')).failures).toEqual([problem('NotARegistry', PROXY, portal)]);
  });

  it('sends no login to a token service without TLS', async () => {
    const seen = [];
    const plain = createServer(({ url }, response) => response.end(String(seen.push(url))));
    await once(plain.listen(0, '127.0.0.1'), 'listening');
    const realm = `http://127.0.0.1:${(plain.address() as any).port}/token`;
    const { failures } = await through(await mirrors.serve(challenging(realm)), 'right').finally(() => plain.close());
    expect([failures, seen]).toEqual([[problem('TokenServiceNotTls', SECRET, realm)], []]);
  });

  it('sends no login to where the registry redirects', async () => {
    const seen = [];
    const elsewhere = await mirrors.serve((incoming, response) => {
      seen.push(incoming.headers.authorization);
      challenging(`https://${elsewhere}/token`)(incoming, response);
    });
    for (const asksFirst of [true, false]) {
      const front = await mirrors.serve(({ headers }, response) =>
        asksFirst && !headers.authorization
          ? response.writeHead(401, { 'www-authenticate': 'Basic realm="a"' }).end()
          : response.writeHead(307, { location: `https://${elsewhere}/v2/` }).end(),
      );
      expect((await through(front, 'right')).ok).toBe(false);
    }
    expect(new Set(seen)).toEqual(new Set([undefined]));
  });
});

describe('files', () => {
  const REPOSITORY = 'spec.assets.fileRepository';
  const sources = Object.values<any>(nodeFiles(document.cluster)).map(({ source }) => source);
  const fileHashes = Object.fromEntries(sources.map((source) => [source, sha256('right')]));
  const from = (host) =>
    preflight((spec) =>
      Object.assign(spec, { assets: { fileRepository: `https://${host}/k8s`, fileHashes }, trustedCAs: [mirrors.ca] }),
    );

  it('names each that is missing, denied or corrupt, and follows a redirect', async () => {
    const host = await mirrors.serve(({ url }, response) => {
      if (url.includes('/node-')) return response.writeHead(302, { location: '/moved' }).end();
      const status = url.endsWith('kubelet') ? 404 : url.includes('containerd') ? 403 : url.includes('cni') ? 503 : 200;
      response.writeHead(status).end(url.includes('runc') ? 'wrong' : 'right');
    });
    const { failures, warnings, outcomes, lineOf } = await from(host);
    expect(failures).toEqual([
      problem('FileNotFound', REPOSITORY, `https://${host}/k8s/release/v1.34.3/bin/linux/amd64/kubelet`),
      problem('FileDenied', REPOSITORY, 'HTTP 403'),
      problem(
        'FileChecksumDiffers',
        expect.stringContaining('fileHashes'),
        `${sha256('wrong')}, and machines accept only ${sha256('right')}`,
      ),
    ]);
    expect(lineOf(failures[2])).toContain('runc.amd64');
    expect([warnings, outcomes('file')[0]]).toEqual([[problem('MirrorFault', REPOSITORY, 'HTTP 503')], 'passed']);
  });

  it('reads no body again while the ETag stays, and notices a change with or without one', async () => {
    let answer;
    const host = await mirrors.serve((_, response) => answer(response));
    const outcomeWith = async (reply) => {
      answer = reply;
      return (await from(host)).outcomes('file');
    };
    expect(await outcomeWith((response) => response.writeHead(200, { etag: '"1"' }).end('right'))).toEqual(['passed']);
    expect(await outcomeWith((response) => response.writeHead(200, { etag: '"1"' }).flushHeaders())).toEqual([
      'passed',
    ]);
    expect(await outcomeWith((response) => response.writeHead(200, { etag: '"2"' }).end('wrong'))).toEqual(['failed']);
    expect(await outcomeWith((response) => response.end('right'))).toEqual(['passed']);
    expect(await outcomeWith((response) => response.end('wrong'))).toEqual(['failed']);
  });

  it('warns once of a mirror that it cannot reach', async () => {
    const { ok, warnings } = await from(`127.0.0.1:${(await freePorts(1))[0]}`);
    expect([ok, new Set(warnings.map(JSON.stringify)).size]).toEqual([true, 1]);
    expect(warnings[0]).toEqual(problem('MirrorUnreachable', REPOSITORY, 'ECONNREFUSED'));
  });

  it('keeps its deadline with silent or slow mirrors, and finishes a slow read for a later run', async () => {
    await store.restart({ SLIPWAY_PREFLIGHT_SECONDS: '1' });
    const silent = await mirrors.serve(() => undefined);
    const { warnings } = await preflight((spec) =>
      Object.assign(spec, {
        assets: { containerProxy: silent, fileRepository: `https://${silent}` },
        trustedCAs: [mirrors.ca],
      }),
    );
    expect(warnings).toEqual(Array(6).fill(problem('MirrorUnreachable', expect.any(String), 'in time')));

    const held = [];
    const slow = await mirrors.serve(
      (_, response) => held.push(response) && response.writeHead(200, { etag: '"1"' }).write('ri'),
    );
    await until(async () => (await from(slow)).warnings.filter(({ code }) => code === 'FileNotVerified').length === 5);
    for (const response of held) response.end('ght');
    await until(async () => String((await from(slow)).outcomes('file')) === 'passed');
  });
});
