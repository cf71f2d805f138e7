import fc from 'fast-check';

/** Short strings of any bytes. */
export const anyBytes = fc.uint8Array().map((bytes) => Buffer.from(bytes).toString('latin1'));
