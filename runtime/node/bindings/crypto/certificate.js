// What an `X509Certificate` holds.
import { host } from "../../core/engine.js";
import { lacking, unsupported } from "../../core/errors.js";
import { copyOf, encoded, toBuffer, trimmed } from "./bytes.js";
import { opensslError } from "./errors.js";
import { readDer } from "./key-encoding.js";
import { KeyObjectHandle } from "./keys.js";
import { readPem, writePem } from "./pem.js";
import { verify } from "./signature.js";

const ATTRIBUTES = {
  "0.9.2342.19200300.100.1.1": "UID",
  "0.9.2342.19200300.100.1.25": "DC",
  "1.2.840.113549.1.9.1": "emailAddress",
  "2.5.4.3": "CN",
  "2.5.4.5": "serialNumber",
  "2.5.4.6": "C",
  "2.5.4.7": "L",
  "2.5.4.8": "ST",
  "2.5.4.9": "street",
  "2.5.4.10": "O",
  "2.5.4.11": "OU",
};
/** The type of key and the hash function. */
const SIGNATURE_ALGORITHMS = {
  "1.2.840.113549.1.1.5": ["rsa", "sha1"],
  "1.2.840.113549.1.1.11": ["rsa", "sha256"],
  "1.2.840.113549.1.1.12": ["rsa", "sha384"],
  "1.2.840.113549.1.1.13": ["rsa", "sha512"],
  "1.2.840.10045.4.3.2": ["ec", "sha256"],
  "1.2.840.10045.4.3.3": ["ec", "sha384"],
  "1.2.840.10045.4.3.4": ["ec", "sha512"],
  "1.3.101.112": ["ed25519"],
};
const INFO_ACCESS_EXTENSION = "1.3.6.1.5.5.7.1.1";

/** @param {Uint8Array} bytes */
const toHex = (bytes) => String(encoded(bytes, "hex")).toUpperCase();

/** @param {[oid: string, text: string | null]} attribute */
function printAttribute([oid, text]) {
  if (!(oid in ATTRIBUTES) || text === null || /\p{Cc}/u.test(text)) {
    unsupported(`printing the attribute ${oid} of this certificate`);
  }
  return `${ATTRIBUTES[oid]}=${text.replace(/[,+"\\<>;]|^[ #]| $/g, "\\$&")}`;
}

/** @param {[string, string | null][][]} name */
const printName = (name) => name.map((part) => part.map(printAttribute).join(" + ")).join("\n") || undefined;

/** @param {Date} date */
function printDate(date) {
  const [, day, month, year, time] = date.toUTCString().split(" ");
  return `${month} ${day.replace(/^0/, " ")} ${time} ${year} GMT`;
}

/** @param {import("./bytes.js").Data} data */
function parseX509(data) {
  const bytes = copyOf(data);
  const block = readPem(bytes).find(({ label }) => /^(X509 |TRUSTED )?CERTIFICATE$/.test(label));
  const parts = host("crypto.certificate", block?.der ?? bytes);
  if (!parts) throw block ? opensslError("asn1", "wrong tag") : opensslError("pem", "no start line");
  const [fields, der, publicDer, signed, signature] = parts;

  const validFromDate = () => new Date(1000 * fields.validFromSeconds);
  const validToDate = () => new Date(1000 * fields.validToSeconds);
  const publicKey = () => new KeyObjectHandle({ key: readDer(["spki"], publicDer) });
  /** @param {string} digest */
  const fingerprint = (digest) =>
    toHex(host("crypto.hash", digest, der))
      .match(/../g)
      .join(":");
  return {
    subject: () => printName(fields.subject),
    issuer: () => printName(fields.issuer),
    subjectAltName() {
      if (fields.alternativeNames?.includes(null)) unsupported("printing the `subjectAltName` of this certificate");
      return fields.alternativeNames?.join(", ");
    },
    infoAccess() {
      if (fields.extensions.includes(INFO_ACCESS_EXTENSION)) unsupported("`X509Certificate.infoAccess`");
    },
    validFrom: () => printDate(validFromDate()),
    validTo: () => printDate(validToDate()),
    validFromDate,
    validToDate,
    fingerprint: () => fingerprint("sha1"),
    fingerprint256: () => fingerprint("sha256"),
    fingerprint512: () => fingerprint("sha512"),
    keyUsage: () => fields.extendedKeyUsage ?? undefined,
    serialNumber: () => toHex(trimmed(Uint8Array.from(fields.serialNumber))) || "0",
    raw: () => toBuffer(der.slice()),
    pem: () => writePem({ label: "CERTIFICATE", der }),
    publicKey,
    checkCA: () => fields.isAuthority,
    /** Only a certificate from a connection knows its issuer's. */
    getIssuerCert() {},
    /** @param {KeyObjectHandle} handle */
    checkPrivateKey: (handle) => publicKey().equals(handle),
    /** @param {KeyObjectHandle} handle */
    verify(handle) {
      const oid = fields.signatureAlgorithm;
      const [type, digest] = SIGNATURE_ALGORITHMS[oid] ?? unsupported(`a certificate that is signed by ${oid}`);
      return handle.getAsymmetricKeyType() === type && verify(handle.key, signed, signature, { digest });
    },
    checkEmail: lacking("X509Certificate.checkEmail"),
    checkHost: lacking("X509Certificate.checkHost"),
    checkIP: lacking("X509Certificate.checkIP"),
    checkIssued: lacking("X509Certificate.checkIssued"),
    toLegacy: lacking("X509Certificate.toLegacyObject"),
  };
}

export const members = { parseX509 };
