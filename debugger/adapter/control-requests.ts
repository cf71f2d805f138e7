// The requests that start, move and end a script.
import type { DebugProtocol } from '@vscode/debugprotocol';
import { UserError } from '../../core/user-error';
import type { Movement } from '../messages';
import { CAPABILITIES } from './capabilities';
import { ClientFormat } from './client-format';
import type { Controller, Start } from './controller';
import type { Handler } from './session';

function move(movement: Movement): Handler {
  return async ({ debuggee }: Controller): Promise<object | undefined> => {
    await debuggee.ask('move', movement);
    return movement === 'continue' ? { allThreadsContinued: true } : undefined;
  };
}

export const CONTROL_REQUESTS: Record<string, Handler> = {
  initialize(controller: Controller, client: DebugProtocol.InitializeRequestArguments): DebugProtocol.Capabilities {
    controller.format = new ClientFormat(client);
    controller.events.later(() => controller.events.send('initialized'));
    return CAPABILITIES;
  },
  launch: (controller: Controller, fields: Start['fields']) => controller.start({ kind: 'launch', fields }),
  attach: (controller: Controller, fields: Start['fields']) => controller.start({ kind: 'attach', fields }),
  configurationDone: (controller: Controller) => controller.finishConfiguration(),
  restart(controller: Controller, { arguments: fields }: { arguments?: Start['fields'] }): Promise<void> {
    const { started } = controller;
    if (!started) throw new UserError('nothing was started yet');
    return controller.start({ kind: started.kind, fields: fields ?? started.fields });
  },
  terminate: (controller: Controller) => controller.terminate(),
  disconnect: (controller: Controller) => controller.terminate(),
  pause: ({ debuggee }: Controller) => debuggee.ask('pause'),
  continue: move('continue'),
  next: move('stepOver'),
  stepIn: move('stepIn'),
  stepOut: move('stepOut'),
  stepBack: move('stepBack'),
  reverseContinue: move('reverseContinue'),
};
