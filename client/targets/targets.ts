import * as vscode from 'vscode';
import type { ServerKind } from '../../core/dialect/releases';
import type { Reply } from '../../core/reply';
import { UserError } from '../../core/user-error';
import type { EmbeddedTarget } from '../../runner/embedded/embedded-target';
import type { Target } from '../../runner/target';
import { connect } from '../../runner/target';
import { plainText } from '../display';
import { withProgress } from '../messages';
import {
  allDestinations,
  type Destination,
  describeDestination,
  destinationId,
  destinationName,
  EMBEDDED,
  serverNameIn,
} from './destination';
import type { SavedServer } from './saved-server';
import type { ServerStore } from './server-store';

const SELECTED = 'target';

export interface RunningScript {
  title: string;
  destination: Destination;
  /** A case runs on an engine of its own, and so does not hold up its destination. */
  isOnOwnEngine?: boolean;
  kill(): Promise<Reply>;
}

/** The selected target, this window's embedded engine, and the open connections. */
export class Targets implements vscode.Disposable {
  /** Fires when the selection or the saved servers change. */
  readonly changed = new vscode.EventEmitter<void>();
  /** Fired by whoever may have changed a target's keys or its script cache. */
  readonly dataChanged = new vscode.EventEmitter<void>();
  /** Present once something has needed the engine. */
  startedEngine?: Promise<EmbeddedTarget>;
  /** What this window has started and has not seen end. */
  readonly running = new Set<RunningScript>();
  /** The server where the user last stopped waiting for a script, which may still run there. */
  abandoned?: Destination;
  private isSavingSelected = false;
  private readonly connections = new Map<string, { address: string; target: Promise<Target> }>();

  constructor(
    private readonly state: vscode.Memento,
    private readonly servers: ServerStore,
  ) {}

  all(): Destination[] {
    return allDestinations(this.servers.read().servers);
  }

  /** The embedded engine, unless the user chose a server that is still saved under that address. */
  get current(): Destination {
    const selected = this.state.get(SELECTED);
    return this.all().find((destination) => destinationId(destination) === selected) ?? EMBEDDED;
  }

  async select(destination: Destination): Promise<void> {
    await this.state.update(SELECTED, destinationId(destination));
    this.changed.fire();
  }

  /** Saves an edited server. If it was the selected one, it stays selected under its new name and address. */
  async keepSelection(
    previous: SavedServer | undefined,
    server: SavedServer,
    save: () => Promise<void>,
  ): Promise<void> {
    const { current } = this;
    if (current.kind === 'embedded' || current.server.name !== previous?.name) return save();
    this.isSavingSelected = true;
    try {
      await save();
      await this.select({ kind: current.kind, server });
    } finally {
      this.isSavingSelected = false;
    }
  }

  /** Lists a script as running until its job ends, so that Kill Running Script finds it. */
  async whileRunning<Result>(script: RunningScript, job: () => Promise<Result>): Promise<Result> {
    this.running.add(script);
    try {
      return await job();
    } finally {
      this.running.delete(script);
      this.dataChanged.fire();
    }
  }

  isBusy(destination: Destination): boolean {
    const id = destinationId(destination);
    return [...this.running].some((script) => !script.isOnOwnEngine && destinationId(script.destination) === id);
  }

  engine(): Promise<EmbeddedTarget> {
    this.startedEngine ??= import('../../runner/embedded/embedded-target').then(
      (bundle) => new bundle.EmbeddedTarget(),
    );
    return this.startedEngine;
  }

  /** The server that the embedded engine acts as, for the active file. */
  async serverKind(): Promise<ServerKind> {
    return (await import('./server-kind')).activeServerKind();
  }

  /** The engine, acting as that server. Views use `engine`, so that looking at another file changes nothing. */
  async engineForProject(): Promise<EmbeddedTarget> {
    const engine = await this.engine();
    await engine.actAs(await this.serverKind());
    return engine;
  }

  /**
   * A connection stays open for the next run, until its server or password changes. It throws during a run: a second
   * press of the key must not queue a second run, nor a command wait behind a script that hangs.
   */
  open(destination: Destination): Promise<Target> {
    if (this.isBusy(destination)) {
      throw new UserError(`A script is still running on ${describeDestination(destination)}.`);
    }
    const opening = destination.kind === 'embedded' ? this.engineForProject() : this.openQuietly(destination);
    return withProgress(`Connecting to ${destinationName(destination)}`, opening);
  }

  /** With no notification, and also during a run. */
  async openQuietly(destination: Destination): Promise<Target> {
    if (destination.kind === 'embedded') return this.engine();
    const id = destinationId(destination);
    const withPasswords = await this.servers.addressWithPasswords(destination.server);
    const address = JSON.stringify(withPasswords);
    const known = this.connections.get(id);
    if (known?.address === address) return known.target;
    this.close(id);
    const target = connect(destination.kind, withPasswords);
    this.connections.set(id, { address, target });
    target.catch(() => this.connections.get(id)?.target === target && this.connections.delete(id));
    return target;
  }

  disconnect(destination: Destination): void {
    this.close(destinationId(destination));
  }

  /** Call when the saved servers may have changed. */
  reload(): void {
    const saved = new Set(this.all().map(destinationId));
    for (const id of this.connections.keys()) if (!saved.has(id)) this.close(id);
    if (this.isSavingSelected) return;
    const selected = this.state.get(SELECTED, destinationId(EMBEDDED));
    if (!saved.has(selected) && vscode.workspace.isTrusted) this.dropSelection(selected);
    this.changed.fire();
  }

  dispose(): void {
    for (const id of this.connections.keys()) this.close(id);
    this.startedEngine?.then((engine) => engine.close());
  }

  /** Tells the user, and stores the change, so that undoing the edit of the setting does not select the server again. */
  private async dropSelection(id: string): Promise<void> {
    await this.select(EMBEDDED);
    const message = `The server ${serverNameIn(id)} was changed or removed. Scripts now run on the embedded engine.`;
    if (await vscode.window.showWarningMessage(plainText(message), 'Select Target')) {
      await vscode.commands.executeCommand('redisLua.selectTarget');
    }
  }

  private close(id: string): void {
    // A failure to connect was already reported to the caller of `open`.
    this.connections
      .get(id)
      ?.target.then((target) => target.close())
      .catch(() => {});
    this.connections.delete(id);
  }
}
