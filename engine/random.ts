/** Gives a whole number from 0 up to, but not including, `bound`. */
export type Random = (bound: number) => number;

/** The choices of SPOP, RANDOMKEY and the like. The state is one number, so that a replay can restore it. */
export class RandomSource {
  constructor(public state: number) {}

  /** A Weyl sequence through a 32-bit mixer. */
  readonly below: Random = (bound: number): number => {
    this.state = (this.state + 0x9e3779b9) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return Math.floor((((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32) * bound);
  };
}
