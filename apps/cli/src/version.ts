export const VERSION = process.env.SLIPWAY_BUILD_VERSION ?? 'unreleased';
