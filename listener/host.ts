import { type MessagePort, receiveMessageOnPort } from 'node:worker_threads';
import { type Bytes, toBuffer } from '../core/bytes';
import { errorReply, type Reply } from '../core/reply';
import { encodeReply } from '../core/resp';
import type { Client } from '../engine/clients/clients';
import type { Connection } from '../engine/connection';
import type { Engine } from '../engine/engine';
import type { Limits } from '../runner/embedded/limits';
import { MAX_TIMEOUT_MS } from '../runner/target';
import { ProtocolError, RequestParser } from './request-parser';
import { Backlog, type WireMessage } from './wire';

/** Redis drops a subscriber that falls this far behind. */
const MAX_SUBSCRIBER_BACKLOG = 32 * 2 ** 20;
const FLUSH_BYTES = 64 * 1024;
/** Redis looks for expired keys ten times a second, which blocked clients can notice. */
const HOUSEKEEPING_MS = 100;

/** A web page can make a browser send these, and commands after them. */
const HTTP_WORD = /^(post|host:)$/i;

/** CLIENT REPLY never drops these. */
function isPush(reply: Reply): boolean {
  return typeof reply === 'object' && reply !== null && 'kind' in reply && reply.kind === 'push';
}

interface Session {
  id: number;
  connection: Connection;
  client: Client;
  parser: RequestParser;
  backlog: Backlog;
  output: Bytes;
  /** One of its commands is running. */
  running: boolean;
  /** Its socket has no more to send. */
  ended: boolean;
  timer?: NodeJS.Timeout;
}

/** Serves RESP clients on the engine's thread. Their bytes come over `wire`, from `listen`. */
export class Host {
  private readonly sessions = new Map<number, Session>();
  private readonly byConnection = new Map<Connection, Session>();
  /** Sessions that may have a request to run. */
  private readonly ready = new Set<Session>();

  constructor(
    private readonly engine: Engine,
    private readonly limits: Limits,
    private readonly wire: MessagePort,
  ) {
    wire.on('message', (message: WireMessage) => this.receive(message));
    setInterval(() => this.keepHouse(), HOUSEKEEPING_MS).unref();
  }

  /** Serves what has come in, from the middle of a busy script. */
  serveWaiting(): void {
    this.runReady();
    // A bound, so that a chatty client cannot starve the script.
    for (let served = 0; served < 64; served++) {
      const next = receiveMessageOnPort(this.wire);
      if (!next) return;
      this.receive(next.message);
    }
  }

  private post(...message: WireMessage): void {
    this.wire.postMessage(message);
  }

  private receive([kind, id, bytes = '']: WireMessage): void {
    const session = kind === 'open' ? this.open(id, bytes) : this.sessions.get(id);
    if (!session) return;
    if (kind === 'data' && !session.parser.push(toBuffer(bytes))) this.engine.disconnect(session.connection);
    else if (kind === 'mark') this.post('taken', id);
    else if (kind === 'taken') session.backlog.taken();
    else if (kind === 'close') session.ended = true;
    this.ready.add(session);
    this.runReady();
  }

  private open(id: number, address: string): Session {
    const connection = this.engine.connect();
    const client = this.engine.clients.open(connection, address);
    const buffers = { parser: new RequestParser(), backlog: new Backlog(), output: '' };
    const session: Session = { id, connection, client, ...buffers, running: false, ended: false };
    this.sessions.set(id, session);
    this.byConnection.set(connection, session);
    return session;
  }

  private runReady(): void {
    this.collectMail();
    for (const session of this.ready) {
      this.ready.delete(session);
      if (!session.running) this.runRequests(session);
    }
  }

  private runRequests(session: Session): void {
    const { engine } = this;
    const { connection, client, backlog } = session;
    while (!client.closing && !connection.wait && !backlog.full) {
      const argv = this.nextRequest(session);
      if (!argv) break;
      this.run(session, argv);
      this.collectMail();
      if (engine.clients.shuttingDown) {
        this.post('shutdown', 0);
        return;
      }
    }
    this.flush(session);
    const overrun =
      backlog.bytes > MAX_SUBSCRIBER_BACKLOG &&
      (engine.channels.isSubscriber(connection) || engine.clients.monitors.has(connection));
    if (overrun || (session.ended && !backlog.full)) engine.disconnect(connection);
    if (client.closing) this.close(session);
  }

  private nextRequest(session: Session): Bytes[] | undefined {
    try {
      const argv = session.parser.next(this.engine.settings['proto-max-bulk-len']);
      if (!argv || !HTTP_WORD.test(argv[0])) return argv;
      session.output = '';
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      this.write(session, errorReply(error.text));
    }
    this.engine.disconnect(session.connection);
    return undefined;
  }

  private run(session: Session, argv: Bytes[]): void {
    const { engine } = this;
    const { connection, client } = session;
    const execute = (): Reply => engine.execute(connection, argv);
    session.running = true;
    const reply = engine.busy ? execute() : this.limits.within(Infinity, execute);
    session.running = false;
    client.activeAt = engine.now;
    if (connection.wait) this.startTimer(session, connection.wait.timeout);
    else if (client.mutedReplies === 0 || isPush(reply)) this.write(session, reply);
    if (client.mutedReplies > 0) client.mutedReplies--;
  }

  private startTimer(session: Session, timeout: number): void {
    if (timeout === 0) return;
    const ring = (): void => {
      if (timeout > MAX_TIMEOUT_MS) this.startTimer(session, timeout - MAX_TIMEOUT_MS);
      else this.engine.blocked.timeOut(session.connection);
      this.runReady();
    };
    // Node's timers may ring up to a millisecond early.
    session.timer = setTimeout(ring, Math.min(timeout + 1, MAX_TIMEOUT_MS));
  }

  private collectMail(): void {
    const { due } = this.engine.clients;
    if (due.size === 0) return;
    for (const connection of due) {
      const session = this.byConnection.get(connection);
      // A client's own messages come after the reply to the command that published them.
      if (session?.running) continue;
      due.delete(connection);
      if (!session) continue;
      if (!connection.wait) clearTimeout(session.timer);
      for (const reply of session.client.mail.splice(0)) this.write(session, reply);
      this.ready.add(session);
    }
  }

  private write(session: Session, reply: Reply): void {
    try {
      session.output += encodeReply(reply, session.connection.resp);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      session.output += `-ERR the reply is too large for the embedded engine: ${error.message}\r\n`;
    }
    if (session.output.length > FLUSH_BYTES) this.flush(session);
  }

  private flush(session: Session): void {
    const { id, output, backlog } = session;
    if (output === '') return;
    session.output = '';
    this.post('data', id, output);
    if (backlog.add(output.length)) this.post('mark', id);
  }

  private close(session: Session): void {
    clearTimeout(session.timer);
    this.byConnection.delete(session.connection);
    if (this.sessions.delete(session.id)) this.post('close', session.id);
  }

  private keepHouse(): void {
    this.engine.tick();
    this.engine.blocked.retryDue();
    this.engine.blocked.serve();
    this.runReady();
  }
}
