const UNTRUSTED = /SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)|CERT_(UNTRUSTED|SIGNATURE)/;

/** Why a socket failed before the server first answered, in plain words. */
export function explainConnectFailure(error: NodeJS.ErrnoException, usesTls: boolean, limitMs: number): string {
  // @redis/client's own errors have neither a code nor a name.
  const code = error.code ?? (error.message === 'Connection timeout' ? 'ETIMEDOUT' : '');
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
      return `there was no answer within ${limitMs} ms${usesTls ? '. If the server does not use TLS, use redis://' : ''}`;
    case 'ERR_TLS_CERT_ALTNAME_INVALID':
      return `its TLS certificate is for another host (${error.message})`;
    case 'CERT_HAS_EXPIRED':
      return 'its TLS certificate has expired';
    case 'ERR_SSL_WRONG_VERSION_NUMBER':
      return 'it does not use TLS on this port. Use redis:// in place of rediss://';
  }
  if (UNTRUSTED.test(code)) {
    return `its TLS certificate is not signed by a trusted authority (${error.message}). Give the CA's certificate`;
  }
  if (error.message.startsWith('Unknown RESP type')) return 'it does not answer as a Redis server does';
  const closed = /^(ECONNRESET|EPIPE)$/.test(code) || /closed/.test(error.message);
  if (usesTls && (closed || /ALERT.*(CERTIFICATE|UNKNOWN_CA|HANDSHAKE_FAILURE|DECRYPT)/.test(code))) {
    return 'it ended the TLS handshake. It may need a client certificate from an authority that it trusts';
  }
  if (closed) return 'it closed the connection. If it uses TLS, use rediss://';
  return usesTls ? `TLS failed (${error.message.trim()})` : error.message;
}
