import type { Bytes } from '../../core/bytes';
import type { Reply } from '../../core/reply';
import type { Connection } from '../connection';

/** What only a connection on a socket has. */
export interface Client {
  address: string;
  localAddress: string;
  /** In Unix milliseconds. */
  openedAt: number;
  activeAt: number;
  name: Bytes;
  library: { 'lib-name': Bytes; 'lib-ver': Bytes };
  lastCommand?: string;
  /** CLIENT REPLY: how many of the coming replies are dropped. */
  mutedReplies: number;
  noTouch: boolean;
  noEvict: boolean;
  /** Replies outside the turn of request and answer: messages, and the late answer of a blocked command. */
  mail: Reply[];
  /** The socket closes once what is due has been sent. */
  closing: boolean;
}

/** The clients on sockets, and what the listener has to do for them. */
export class Clients {
  readonly byId = new Map<number, Connection>();
  /** Those with mail, or closing. The listener empties this after each command. */
  readonly due = new Set<Connection>();
  readonly monitors = new Set<Connection>();
  opened = 0;
  /** Set by the listener. */
  port = 0;
  shuttingDown = false;

  open(connection: Connection, address: string): Client {
    const now = connection.engine.clock();
    connection.canBlock = true;
    connection.client = {
      address,
      localAddress: `127.0.0.1:${this.port}`,
      openedAt: now,
      activeAt: now,
      name: '',
      library: { 'lib-name': '', 'lib-ver': '' },
      mutedReplies: 0,
      noTouch: false,
      noEvict: false,
      mail: [],
      closing: false,
    };
    this.byId.set(connection.id, connection);
    this.opened++;
    return connection.client;
  }

  close(connection: Connection): void {
    if (!connection.client || !this.byId.delete(connection.id)) return;
    this.monitors.delete(connection);
    connection.client.closing = true;
    this.due.add(connection);
  }

  post(connection: Connection, reply: Reply): void {
    connection.client?.mail.push(reply);
    this.due.add(connection);
  }
}
