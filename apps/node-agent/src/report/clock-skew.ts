/** More than any delay of an answer, and well short of what breaks certificates. */
const MATTERS_SECONDS = 30;

/** How far this clock is ahead of Slipway's, if that matters. It keeps the last figure while that is near enough. */
export function measureSkew(last: number | undefined, slipwayNow: string, ownNowMs: number): number | undefined {
  const ahead = Math.round((ownNowMs - Date.parse(slipwayNow)) / 1_000);
  if (last !== undefined && Math.abs(ahead - last) < MATTERS_SECONDS / 2) return last;
  return Math.abs(ahead) >= MATTERS_SECONDS ? ahead : undefined;
}
