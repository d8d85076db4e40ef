import type { Trouble } from '@slipway/contracts';

const SIGNS = [
  {
    sign: /ErrImagePull|ImagePullBackOff|InvalidImageName|ErrImageNeverPull/,
    code: 'ImagePullFailed',
    message: 'An image of it cannot be pulled',
    fix: 'Fill the mirror with `slipway assets copy`, or correct the name of the image. Check the CA and login for the mirror too.',
  },
  {
    sign: /CrashLoopBackOff|CreateContainerConfigError|RunContainerError/,
    code: 'AddonPodFailing',
    message: 'A pod of it does not start',
    fix: 'Read its log and events with kubectl, and correct the manifest.',
  },
];

/** What the reasons for an add-on's wait point to. Pods that only wait for a Node or are starting point to nothing. */
export function suspect(reasons: string, isRefused: boolean): Trouble | undefined {
  if (isRefused) {
    const fix =
      'Correct the manifest, or add what it needs: its namespace, its CRD, or leave from a policy or webhook.';
    return { code: 'AddonRefused', message: `The API server keeps refusing it: ${reasons}`, fix };
  }
  const found = SIGNS.find(({ sign }) => sign.test(reasons));
  return found && { code: found.code, message: `${found.message}: ${reasons}`, fix: found.fix };
}
