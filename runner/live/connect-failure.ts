import { NOT_RESP } from './reply-reader';
import { wasClosed } from './reply-socket';

const UNTRUSTED = /SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)|CERT_(UNTRUSTED|SIGNATURE)/;

/** Why a socket failed before the server first answered, in plain words. */
export function explainConnectFailure(
  error: NodeJS.ErrnoException,
  { usesTls, connected, limitMs }: { usesTls: boolean; connected: boolean; limitMs: number },
): string {
  const code = error.code ?? '';
  const silence = `there was no answer within ${limitMs} ms`;
  switch (code) {
    case 'ECONNREFUSED':
      return 'the connection was refused. Is the server running there?';
    case 'ENOTFOUND':
    case 'EAI_AGAIN':
      return 'the host name is unknown';
    case 'EHOSTUNREACH':
    case 'ENETUNREACH':
      return 'there is no route to the host';
    case 'ENOENT':
      return 'there is no such socket';
    case 'EACCES':
      return 'permission to connect was denied';
    case 'ETIMEDOUT':
      if (usesTls && !connected) return `${silence}. If the server does not use TLS, use redis://`;
      return !usesTls && connected ? `${silence}. If the server uses TLS, use rediss://` : silence;
    case 'ERR_TLS_CERT_ALTNAME_INVALID':
      return `its TLS certificate is for another host (${error.message}). Through a tunnel, give the server's own name as the SNI name (--sni)`;
    case 'CERT_HAS_EXPIRED':
      return 'its TLS certificate has expired';
    case 'ERR_SSL_WRONG_VERSION_NUMBER':
      return 'it does not use TLS on this port. Use redis:// in place of rediss://';
  }
  if (UNTRUSTED.test(code)) {
    const advice = "Give the CA's certificate (--cacert), or connect without checking it (--insecure)";
    return `its TLS certificate is not signed by a trusted authority (${error.message}). ${advice}`;
  }
  if (error.message === NOT_RESP) return usesTls ? NOT_RESP : `${NOT_RESP}. If it uses TLS, use rediss://`;
  const closed = wasClosed(error);
  if (usesTls && (closed || /ALERT.*(CERTIFICATE|UNKNOWN_CA|HANDSHAKE_FAILURE|DECRYPT)/.test(code))) {
    return 'it ended the TLS handshake. It may need a client certificate from an authority that it trusts';
  }
  if (closed) return 'it closed the connection. If it uses TLS, use rediss://';
  return usesTls ? `TLS failed (${error.message.trim()})` : error.message;
}
