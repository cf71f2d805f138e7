// Calls that are kept off the JavaScript stack, so that a coroutine can pause in them, and recursion can go deeper
// than that stack. Each is a generator, and one loop runs them all.
import type { LuaClosure, LuaValue, Results } from '../values';
import { type Instruction, Op } from '../vm/bytecode';
import { lvm } from '../vm/fengari';
import { currentThread, running } from '../vm/running';
import { ENTRY_FRAME, type Frame, type LuaThread } from '../vm/thread';
import { applyCode, deferCall, enterInterpreter, PENDING, takePending, takeReturned } from './calls';
import { compiledFor } from './tier';

/** A call under way. It yields `PENDING` or the task of a callee, and is given the results. */
export type Task = Generator<Task | Results, Results, Results>;

/** What the loop and the running task take of the JavaScript stack, in bytes, at most. */
const TASK_BYTES = 4000;

/** Each generator function has a prototype of its own, which makes looking this up on a task slow. */
const resume: Task['next'] = interpretTask.prototype.next;

/**
 * Runs `tasks`, of which the last is the innermost and waits for `first`. Gives the results of the outermost, or
 * `PENDING` once the coroutine has yielded.
 */
export function runTasks(thread: LuaThread, tasks: Task[], first: Results): Results {
  running.stackLeft -= TASK_BYTES;
  let results = first;
  while (thread.yielded === undefined) {
    if (results === PENDING) tasks.push(takePending(startTask));
    if (tasks.length === 0) break;
    const { done, value } = resume.call(tasks[tasks.length - 1], results);
    if (done) tasks.pop();
    else if (value !== PENDING) tasks.push(value as Task);
    // A new task ignores what it is given first.
    results = value as Results;
  }
  running.stackLeft += TASK_BYTES;
  return results;
}

/** Makes a call, and all calls below it, as tasks. */
export function callAsTask(thread: LuaThread, tailCalls: number, callee: LuaClosure, args: LuaValue[]): Results {
  const { taskDepth } = thread;
  thread.taskDepth = thread.state.nativeDepth;
  try {
    return runTasks(thread, [], deferCall(tailCalls, callee, args));
  } finally {
    thread.taskDepth = taskDepth;
  }
}

/** False under a native function that a task has called, such as `pcall`. */
export function runsTasks({ state, taskDepth }: LuaThread): boolean {
  return state.nativeDepth === taskDepth;
}

function startTask(tailCalls: number, callee: LuaClosure, args: LuaValue[]): Task {
  const thread = currentThread();
  const compiled = compiledFor<Task>(thread, callee.p);
  return compiled ? applyCode(compiled, tailCalls, callee, args) : interpretTask(thread, tailCalls, callee, args);
}

function* interpretTask(thread: LuaThread, tailCalls: number, callee: LuaClosure, args: LuaValue[]): Task {
  const { ci: caller, top, free: at } = thread;
  enterInterpreter(thread, tailCalls, callee, args);
  // The VM comes back each time that the frame in which it was entered returns.
  while (thread.ci !== caller) {
    lvm.luaV_execute(thread);
    const { detour } = thread;
    if (detour === undefined) continue;
    thread.detour = undefined;
    thread.hookmask = detour.hookmask;
    detour.frame.l_code = detour.code;
    detour.frame.l_savedpc = detour.nextPc;
    yield* detour.task;
  }
  return takeReturned(thread, at, top);
}

/** What the VM has left a frame for, and how it goes on there. */
export interface Detour {
  task: Task;
  frame: Frame;
  code: Instruction[];
  nextPc: number;
  hookmask: number;
}

/** The VM has no way out but a return, and an exception is slow. So a frame runs this in place of its own code. */
const LEAVE: Instruction[] = [{ opcode: Op.return, A: 0, B: 1, C: 0, Bx: 0, sBx: 0 }];

/** Has the VM return to its task, which runs `task` and then enters the VM again. */
export function leaveInterpreter(thread: LuaThread, frame: Frame, task: Task): void {
  thread.detour = { task, frame, code: frame.l_code, nextPc: frame.l_savedpc, hookmask: thread.hookmask };
  frame.l_code = LEAVE;
  frame.l_savedpc = 0;
  frame.callstatus |= ENTRY_FRAME;
  thread.hookmask = 0;
}
