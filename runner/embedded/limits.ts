import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { Abort, ENGINE_IS_FULL, SCRIPT_KILLED, type Watchdog } from '../../engine/watchdog';
import { MEMORY_LIMIT_MB } from '../thread/protocol';

const MB = 2 ** 20;
const LIMIT = MEMORY_LIMIT_MB * MB;
/** Garbage may pile up this far past the limit before we collect it, so that a run near the limit does not thrash. */
const GARBAGE_ALLOWANCE = 96 * MB;
/** When keys fill the limit, later runs get this much room, so that they can still read and delete. */
const WORKING_ROOM = 32 * MB;
const MEMORY_CHECK_MS = 4;
const MEMORY_CHECK_BYTES = 4 * MB;

/** This thread's heap and its buffers. The process's own figure would count the rest of the editor too. */
function memoryInUse(): number {
  const heap = getHeapStatistics();
  return heap.used_heap_size + heap.external_memory;
}

function liveMemory(): number {
  setFlagsFromString('--expose-gc');
  // Buffers that one collection finds dead are counted until the next.
  runInNewContext('gc(); gc()');
  return memoryInUse();
}

/** The time limit, the memory limit and the stop signal of an engine's thread. */
export class Limits implements Watchdog {
  /** Called at each poll, for a debugger's pause or a listener's BUSY. */
  onPoll?: () => void;
  private timeoutMs = Infinity;
  private deadline = Infinity;
  private nextMemoryCheck = 0;
  private reserved = 0;
  private ceiling = LIMIT;
  private exceeded = false;
  private full = false;
  private fullKnownUntil = 0;
  private keysWhenFull = 0;

  constructor(private readonly signal?: { readonly isStopping: boolean }) {}

  /** Runs `work` under a time limit, which may be Infinity. */
  within<T>(timeoutMs: number, work: () => T): T {
    const start = performance.now();
    this.timeoutMs = timeoutMs;
    this.deadline = start + timeoutMs;
    try {
      return work();
    } finally {
      this.deadline = Infinity;
      if (this.exceeded) this.recover();
    }
  }

  /** Runs `work` without counting its time, as when waiting for a server. */
  uncounted<T>(work: () => T): T {
    const start = performance.now();
    try {
      return work();
    } finally {
      this.deadline += performance.now() - start;
    }
  }

  poll(): void {
    this.onPoll?.();
    if (this.signal?.isStopping) throw new Abort(SCRIPT_KILLED, 'killed');
    const now = performance.now();
    if (now > this.deadline) throw new Abort(`ERR stopped at the time limit of ${this.timeoutMs} ms`, 'time-limit');
    if (now > this.nextMemoryCheck) {
      this.nextMemoryCheck = now + MEMORY_CHECK_MS;
      this.checkMemory(0);
    }
  }

  reserve(bytes: number): void {
    this.reserved += bytes;
    if (this.reserved < MEMORY_CHECK_BYTES) return;
    // If this throws, the next call checks again.
    this.checkMemory(bytes);
    this.reserved = 0;
    this.poll();
  }

  isFull(keyspace: { readonly size: number }): boolean {
    const now = performance.now();
    if (now < this.fullKnownUntil && !(this.full && keyspace.size < this.keysWhenFull)) return this.full;
    this.full = memoryInUse() > LIMIT + GARBAGE_ALLOWANCE && liveMemory() > LIMIT;
    this.keysWhenFull = keyspace.size;
    // A script that may start to write must be able to finish.
    this.makeRoomAbove(memoryInUse());
    // Finding the memory full takes a whole garbage collection, so the answer is kept a few times as long as that took.
    this.fullKnownUntil = now + MEMORY_CHECK_MS + 4 * (performance.now() - now);
    return this.full;
  }

  private lacksRoomFor(bytes: number): boolean {
    if (bytes > this.ceiling) return true;
    return memoryInUse() + bytes > this.ceiling + GARBAGE_ALLOWANCE && liveMemory() + bytes > this.ceiling;
  }

  private checkMemory(bytes: number): void {
    if (!this.lacksRoomFor(bytes)) return;
    this.exceeded = true;
    if (this.full) throw new Abort(ENGINE_IS_FULL, 'memory-limit');
    throw new Abort(
      `ERR stopped at the memory limit of ${MEMORY_LIMIT_MB} MB (keys and Lua values together)`,
      'memory-limit',
    );
  }

  /** Frees what the stopped run held. */
  private recover(): void {
    this.exceeded = false;
    this.makeRoomAbove(liveMemory());
  }

  private makeRoomAbove(used: number): void {
    this.ceiling = Math.max(LIMIT, Math.min(used, LIMIT + GARBAGE_ALLOWANCE) + WORKING_ROOM);
  }
}
