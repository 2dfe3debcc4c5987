// Errors as Node passes them on from OpenSSL.

/** The number of each of OpenSSL's libraries, and what Node puts for it in a code. */
const LIBRARIES = {
  "asn1 encoding routines": [0x0d, "ASN1_"],
  "DECODER routines": [0x3c, ""],
  "digital envelope routines": [0x06, "EVP_"],
  "PEM routines": [0x09, "PEM_"],
  "Provider routines": [0x39, ""],
  "rsa routines": [0x04, "RSA_"],
  "common libcrypto routines": [0x0f, "CRYPTO_"],
};
const LIBRARY_SHIFT = 23;

/** @param {keyof LIBRARIES} library @param {number} reasonNumber @param {string} reason */
export function opensslError(library, reasonNumber, reason) {
  const [libraryNumber, prefix] = LIBRARIES[library];
  const number = ((Number(libraryNumber) << LIBRARY_SHIFT) | reasonNumber).toString(16).toUpperCase().padStart(8, "0");
  const code = `ERR_OSSL_${prefix}${reason.toUpperCase().replaceAll(" ", "_")}`;
  return Object.assign(new Error(`error:${number}:${library}::${reason}`), { library, reason, code });
}
