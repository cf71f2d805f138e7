/** A flag that one thread raises to stop another's script. Pass `buffer` to the other thread. */
export class StopSignal {
  private readonly flag: Int32Array;

  constructor(readonly buffer: SharedArrayBuffer = new SharedArrayBuffer(4)) {
    this.flag = new Int32Array(buffer);
  }

  get raised(): boolean {
    return Atomics.load(this.flag, 0) === 1;
  }

  set raised(value: boolean) {
    Atomics.store(this.flag, 0, value ? 1 : 0);
  }
}
