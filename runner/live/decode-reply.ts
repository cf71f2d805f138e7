import { ErrorReply, RESP_TYPES, type TypeMapping } from '@redis/client';
import { toBytes } from '../../core/bytes';
import { errorReply, type Reply, statusReply, toInteger } from '../../core/reply';

export interface ReplyDecoder {
  typeMapping: TypeMapping;
  decode(value: unknown): Reply;
}

/**
 * Turns one RESP2 reply of @redis/client into ours. A bulk string must come as a Buffer, and a 64-bit integer as a
 * string, which leaves `:7` and `+7` alike. The client asks the mapping about each value in order, so we note which.
 */
export function replyDecoder(): ReplyDecoder {
  const isInteger: boolean[] = [];
  let next = 0;
  const typeMapping = {
    [RESP_TYPES.BLOB_STRING]: Buffer,
    get [RESP_TYPES.NUMBER](): StringConstructor {
      isInteger.push(true);
      return String;
    },
    get [RESP_TYPES.SIMPLE_STRING](): StringConstructor {
      isInteger.push(false);
      return String;
    },
  };
  const decode = (value: unknown): Reply => {
    if (Buffer.isBuffer(value)) return value.toString('latin1');
    if (typeof value === 'string') return isInteger[next++] ? toInteger(BigInt(value)) : statusReply(toBytes(value));
    if (Array.isArray(value)) return value.map(decode);
    if (value instanceof ErrorReply) return errorReply(toBytes(value.message));
    if (value === null) return null;
    throw new Error('the reply is not RESP2');
  };
  return { typeMapping, decode };
}
