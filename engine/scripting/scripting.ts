import type { Engine } from '../engine';

/** An engine's scripts and Function libraries. */
export class Scripting {
  constructor(readonly engine: Engine) {}
}
