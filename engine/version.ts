/** The release whose replies the engine gives. */
export const REDIS_VERSION = '8.8.0';
