import { isIP } from 'node:net';
import { type ConnectionOptions, checkServerIdentity, createSecureContext, type SecureContext } from 'node:tls';
import { readBytes } from '../../core/script/source';
import { UserError } from '../../core/user-error';
import type { Endpoint, ServerAddress, TlsSettings } from './server-address';

/** How to verify one node of a server, if it uses TLS. */
export function tlsOptions({ tls, endpoints }: ServerAddress, endpoint: Endpoint): ConnectionOptions | undefined {
  if (!tls) return undefined;
  if ('path' in endpoint) throw new UserError('a unix socket cannot use TLS');
  // Sentinel and Cluster mostly announce IP addresses, while the certificate names the host that the user gave.
  const given = endpoints.flatMap((other) => ('host' in other ? other.host : []));
  const names = [...(tls.sni ? [tls.sni] : []), endpoint.host, ...(isIP(endpoint.host) ? given : [])];
  return {
    secureContext: readContext(tls),
    rejectUnauthorized: !tls.insecure,
    servername: names.find((name) => !isIP(name)),
    checkServerIdentity(_, certificate) {
      const errors = names.map((name) => checkServerIdentity(name, certificate));
      return errors.every(Boolean) ? errors[0] : undefined;
    },
  };
}

function readContext({ caFile, certFile, keyFile }: TlsSettings): SecureContext {
  if (keyFile && !certFile) throw new UserError('a private key was given without its client certificate');
  const ca = readPem(caFile, 'CERTIFICATE');
  const cert = readPem(certFile, 'CERTIFICATE');
  const key = readPem(keyFile ?? certFile, 'PRIVATE KEY');
  try {
    return createSecureContext({ ca, cert, key });
  } catch (error) {
    throw new UserError(`cannot use the client certificate and its key: ${(error as Error).message}`);
  }
}

/** Node takes a CA file with no certificate in it silently, and then trusts nobody. */
function readPem(file: string | undefined, label: 'CERTIFICATE' | 'PRIVATE KEY'): string | undefined {
  if (file === undefined) return undefined;
  const text = readBytes(file, 'the TLS file');
  if (!text.includes(`${label}-----`)) throw new UserError(`${file} holds no ${label.toLowerCase()} in PEM format`);
  return text;
}
