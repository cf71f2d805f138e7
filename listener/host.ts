import type { MessagePort } from 'node:worker_threads';
import type { Bytes } from '../core/bytes';
import { errorReply, isError, isTagged, type Reply } from '../core/reply';
import { encodeReply } from '../core/resp';
import type { Client } from '../engine/clients/clients';
import type { Connection } from '../engine/connection';
import type { Engine } from '../engine/engine';
import type { Limits } from '../runner/embedded/limits';
import { MAX_TIMEOUT_MS } from '../runner/target';
import { isClockAdvance, TestClock } from './clock';
import { ProtocolError, RequestParser } from './request-parser';
import { type Link, MAX_BACKLOG, type SocketHandlers, WireLinks } from './wire';

/** Redis drops a subscriber that falls this far behind. */
const MAX_SUBSCRIBER_BACKLOG = 32 * 2 ** 20;
const FLUSH_BYTES = 64 * 1024;
/** Redis looks for expired keys ten times a second, which blocked clients can notice. */
const HOUSEKEEPING_MS = 100;

/** A web page can make a browser send these, and commands after them. */
const HTTP_WORD = /^(post|host:)$/i;

/** CLIENT REPLY never drops these. */
function isPush(reply: Reply): boolean {
  return isTagged(reply) && reply.kind === 'push';
}

/** A client's socket, and all that belongs to it. */
interface Peer {
  link: Link;
  connection: Connection;
  client: Client;
  parser: RequestParser;
  output: Bytes;
  /** One of its commands is running. */
  running: boolean;
  /** Its socket has no more to send. */
  ended: boolean;
  /** A blocking command times out in real time, or when the engine's clock reaches `dueAt`, whichever is first. */
  timeout: { timer: NodeJS.Timeout; dueAt: number } | undefined;
}

/** Serves RESP clients on the engine's thread. Those of `listen` come over `wire`. */
export class Host {
  /** Called for each request that gets an error. */
  onError?: (argv: Bytes[], text: Bytes) => void;
  private readonly peers = new Map<Connection, Peer>();
  /** Peers that may have a request to run. */
  private readonly ready = new Set<Peer>();
  private readonly wire: WireLinks;
  private readonly clock: TestClock;

  constructor(
    private readonly engine: Engine,
    private readonly limits: Limits,
    wire: MessagePort,
    /** The database that each client starts in. */
    private readonly homeDb = 0,
  ) {
    this.wire = new WireLinks(wire, (link, address) => this.open(link, address));
    this.clock = new TestClock(engine, () => this.catchUp());
    const doHousekeeping = (): void => {
      this.catchUp();
      this.runReady();
    };
    setInterval(doHousekeeping, HOUSEKEEPING_MS).unref();
  }

  open(link: Link, address: string): SocketHandlers {
    const { engine } = this;
    const connection = engine.connect(this.homeDb);
    const client = engine.clients.open(connection, address);
    const parser = new RequestParser();
    const peer: Peer = {
      link,
      connection,
      client,
      parser,
      output: '',
      running: false,
      ended: false,
      timeout: undefined,
    };
    this.peers.set(connection, peer);
    return {
      data: (chunk) => {
        if (!parser.push(chunk)) engine.disconnect(connection);
        this.wake(peer);
      },
      drained: () => this.wake(peer),
      end: () => {
        peer.ended = true;
        this.wake(peer);
      },
    };
  }

  /** Serves what has come over the wire, from the middle of a busy script. */
  serveWaiting(): void {
    this.runReady();
    this.wire.takeWaiting();
  }

  private wake(peer: Peer): void {
    if (this.ready.size === 0 && !peer.running && this.engine.clients.due.size === 0) this.runRequests(peer);
    else this.ready.add(peer);
    this.runReady();
  }

  private runReady(): void {
    this.collectMail();
    if (this.ready.size === 0) return;
    for (const peer of this.ready) {
      this.ready.delete(peer);
      if (!peer.running) this.runRequests(peer);
    }
  }

  private runRequests(peer: Peer): void {
    const { engine } = this;
    const { connection, client, link } = peer;
    while (!client.closing && !connection.wait && link.backlog <= MAX_BACKLOG && !engine.clients.shuttingDown) {
      const argv = this.nextRequest(peer);
      if (!argv) break;
      this.run(peer, argv);
      this.collectMail();
    }
    if (engine.clients.shuttingDown) {
      this.wire.shutDown();
      return;
    }
    this.flush(peer);
    const overrun =
      link.backlog > MAX_SUBSCRIBER_BACKLOG &&
      (engine.channels.isSubscriber(connection) || engine.clients.monitors.has(connection));
    if (overrun || (peer.ended && link.backlog <= MAX_BACKLOG)) engine.disconnect(connection);
    if (client.closing) this.close(peer);
  }

  private nextRequest(peer: Peer): Bytes[] | undefined {
    try {
      const argv = peer.parser.next(this.engine.settings['proto-max-bulk-len']);
      if (!argv || !HTTP_WORD.test(argv[0])) return argv;
      peer.output = '';
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      this.write(peer, errorReply(error.text));
    }
    this.engine.disconnect(peer.connection);
    return undefined;
  }

  private run(peer: Peer, argv: Bytes[]): void {
    const { engine } = this;
    const { connection, client } = peer;
    const execute = (): Reply =>
      isClockAdvance(argv) ? this.clock.advance(argv, connection) : engine.execute(connection, argv);
    peer.running = true;
    const reply = engine.busy ? execute() : this.limits.within(Infinity, execute);
    peer.running = false;
    client.activeAt = engine.now;
    if (isError(reply)) this.onError?.(argv, reply.text);
    if (connection.wait) this.startTimer(peer, connection.wait.timeout, engine.time + connection.wait.timeout);
    else if (client.mutedReplies === 0 || isPush(reply)) this.write(peer, reply);
    if (client.mutedReplies > 0) client.mutedReplies--;
  }

  private startTimer(peer: Peer, ms: number, dueAt: number): void {
    if (ms === 0) return;
    const onTimer = (): void => {
      if (ms > MAX_TIMEOUT_MS) this.startTimer(peer, ms - MAX_TIMEOUT_MS, dueAt);
      else this.engine.blocked.timeOut(peer.connection);
      this.runReady();
    };
    // Node's timers may fire up to a millisecond early.
    peer.timeout = { timer: setTimeout(onTimer, Math.min(ms + 1, MAX_TIMEOUT_MS)), dueAt };
  }

  private stopTimer(peer: Peer): void {
    clearTimeout(peer.timeout?.timer);
    peer.timeout = undefined;
  }

  private collectMail(): void {
    const { due } = this.engine.clients;
    if (due.size === 0) return;
    for (const connection of due) {
      const peer = this.peers.get(connection);
      // A client's own messages come after the reply to the command that published them.
      if (peer?.running) continue;
      due.delete(connection);
      if (!peer) continue;
      if (!connection.wait) this.stopTimer(peer);
      for (const reply of peer.client.mail.splice(0)) this.write(peer, reply);
      this.ready.add(peer);
    }
  }

  private write(peer: Peer, reply: Reply): void {
    try {
      peer.output += encodeReply(reply, peer.connection.resp);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      peer.output += `-ERR the reply is too large for the embedded engine: ${error.message}\r\n`;
    }
    if (peer.output.length > FLUSH_BYTES) this.flush(peer);
  }

  private flush(peer: Peer): void {
    const { output } = peer;
    if (output === '') return;
    peer.output = '';
    peer.link.write(output);
  }

  private close(peer: Peer): void {
    this.stopTimer(peer);
    if (this.peers.delete(peer.connection)) peer.link.close();
  }

  /** Does all the work that is due by now. */
  private catchUp(): void {
    const { engine } = this;
    const { blocked } = engine;
    engine.tick();
    blocked.retryDue();
    blocked.serve();
    for (const connection of blocked.commands.keys()) {
      if ((this.peers.get(connection)?.timeout?.dueAt ?? Infinity) <= engine.time) blocked.timeOut(connection);
    }
  }
}
