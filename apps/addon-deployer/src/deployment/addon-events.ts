import type { AddonState, TimelineEvent } from '@slipway/contracts';

/** What the timeline is to say of a change. Without `after`, the add-on has been removed. */
export function addonEvents(before: AddonState, after: AddonState | undefined, at: string): TimelineEvent[] {
  const event = (level: string, reason: string, message: string) => [
    { at, kind: 'addon', name: before.name, level, reason, message },
  ];
  if (!after) return event('info', 'Removed', 'It is removed.');
  const [was, is] = [before.trouble ?? before.suspicion, after.trouble ?? after.suspicion];
  if (is && is.code !== was?.code) return event('warning', is.code, `${is.message} ${is.fix}`);
  return after.state === 'Ready' && before.state !== 'Ready' ? event('info', 'Ready', 'It is applied and ready.') : [];
}
