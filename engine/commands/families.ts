import type { Family } from './handler';

/** Every implemented command. */
export const HANDLERS: Family = {};
