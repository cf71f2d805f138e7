import type { Bytes } from '../../core/bytes';
import { findCommand } from '../../core/catalog/catalog';
import { keyPositions } from '../../core/catalog/key-positions';
import { isError, isNil, type Reply } from '../../core/reply';

const NONE: readonly Bytes[] = [];

/** A change to a stream's groups trips no WATCH in Redis, so the keyspace tells nobody of it. */
export function quietlyWritten(argv: Bytes[], reply: Reply): readonly Bytes[] {
  if (argv[0][0] !== 'x' && argv[0][0] !== 'X') return NONE;
  const command = findCommand(argv);
  const didNothing = !reply || isError(reply) || isNil(reply);
  return command?.writes && !didNothing ? keyPositions(command, argv).map((at) => argv[at]) : NONE;
}
