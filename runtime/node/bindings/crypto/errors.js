// Errors as Node passes them on from OpenSSL.

/** Each of OpenSSL's libraries has a number and a name, and Node puts a prefix for it in a code. */
const LIBRARIES = /** @type {const} */ ({
  asn1: [0x0d, "asn1 encoding routines", "ASN1_"],
  crypto: [0x0f, "common libcrypto routines", "CRYPTO_"],
  decoder: [0x3c, "DECODER routines", ""],
  evp: [0x06, "digital envelope routines", "EVP_"],
  pem: [0x09, "PEM routines", "PEM_"],
  provider: [0x39, "Provider routines", ""],
  rsa: [0x04, "rsa routines", "RSA_"],
});
const LIBRARY_SHIFT = 23;

/** The number of each reason within its library. */
const REASONS = {
  "bad decrypt": 0x64,
  "data greater than mod len": 0x6c,
  "data too large for key size": 0x6e,
  "data too large for modulus": 0x84,
  "data too small for key size": 0x7a,
  "failed during derivation": 0xa4,
  "interrupted or cancelled": 0x80109,
  "invalid digest": 0x7a,
  "invalid padding": 0x8a,
  "mismatching domain parameters": 0xcb,
  "no start line": 0x6c,
  "not XOF or invalid length": 0xb2,
  "oaep decoding error": 0x79,
  "operation not supported for this keytype": 0x96,
  unsupported: 0x8010c,
  "wrong final block length": 0x6b,
  "wrong tag": 0xa8,
};

/** @param {keyof LIBRARIES} source @param {keyof REASONS} reason */
export function opensslError(source, reason) {
  const [libraryNumber, library, prefix] = LIBRARIES[source];
  const number = ((libraryNumber << LIBRARY_SHIFT) | REASONS[reason]).toString(16).toUpperCase().padStart(8, "0");
  const code = `ERR_OSSL_${prefix}${reason.toUpperCase().replaceAll(" ", "_")}`;
  return Object.assign(new Error(`error:${number}:${library}::${reason}`), { library, reason, code });
}

export const wrongKindOfKey = () => opensslError("evp", "operation not supported for this keytype");
