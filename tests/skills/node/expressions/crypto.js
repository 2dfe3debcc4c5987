// Where a result is random, these check it by its inverse, or check one that Node made.
const crypto = require('node:crypto');
const { buffer } = require('node:stream/consumers');
const { promisify } = require('node:util');

const { subtle } = globalThis.crypto;
const { RSA_NO_PADDING, RSA_PKCS1_PADDING, RSA_PKCS1_PSS_PADDING, RSA_PSS_SALTLEN_DIGEST } = crypto.constants;
const bytes = (length) => Buffer.from(Array.from({ length }, (_, at) => at + 1));
const hex = (data) => Buffer.from(data).toString('hex');
const base64 = (text) => Buffer.from(text, 'base64');
const [KEY, IV, NONCE, MESSAGE] = [bytes(32), bytes(16), bytes(12), Buffer.from('a message that fills more than two blocks')];

// Made by Node and OpenSSL for this file alone.
const RSA_KEY = base64('MIICWwIBAAKBgQClTkH5ZmKjqMSRKbg9tEfBqFiNSQbhoCQoC4poZV3R/c2m5wTRK1RHzvJNxgp4wdDn6nERQXcaM4fWqC0GEakCv3yDkRklRiDKq4CWUubDB0gQkJVFliM6xJUDWLPFkqtkbo0poU7O28gIms5Rr1TdNdpZiEbvNhmy+epo61R0ZwIDAQABAoGAX8hmpfJTeW0S6OH5pZdOdMHs/YCxAg9eo+1791207TZY8TqvKdwna6xX7gSwkKQNPjQz68G5F2+AaDruS7Pz73rif53iM1s7Zitzga9rDDMClwYy5PObLiVQhp+/xaI7F84Pdl4iQdvF68qXEGGb5iyiiRnIQNkQ/CcVAAhDW4ECQQDaIE/IEEYZXOuim1yb+mXhnxC9wSAbAUQ2u0t2WBjwsF3ldlbgag+FRor43bnEn+AhWKuaWYHeThLQVofCtHLhAkEAwgIUQnn4tx8kHY2sWn42CGWciydzFdI6ErvF7noAZuunnxyXT2BwjpwU/P9kH9rPQvbA2AIzNZA9Gl/orHOYRwJAAOfBbQMkR1arY7FhYQRZB+axGxiCGZqXveJpHcSf1d/lg95J3gSSq+rvCLli2/4N4BWOIMXeVB3e1h6F0bkOAQJAXyoL7AvOb2zsFz8OQxlTwcyt/CgusI59hADtdywLFHEVuNuacQo6TAnN1cgkwedf8VX+hDaYDfchsdVH2YeeMwJAa/LYCeY/RXVnuJgSsqzsixoZ/+LeVl2sni/Swo1zxVVWYMuAOyR6Q65ME6qyVZVfDVn8mlsgb2JFtzgJ3XE1cw==');
const CERTIFICATE = base64('MIICmTCCAgKgAwIBAgIUcdenGQPGAY9A/qQmgBEYLNIHzp8wDQYJKoZIhvcNAQELBQAwOTELMAkGA1UEBhMCR0IxEjAQBgNVBAoMCVF1aXosIEx0ZDEWMBQGA1UEAwwNc2tpbGwuZXhhbXBsZTAgFw0yNzAxMDIxNzEyNTdaGA8yMDUxMDgyNDE3MTI1N1owOTELMAkGA1UEBhMCR0IxEjAQBgNVBAoMCVF1aXosIEx0ZDEWMBQGA1UEAwwNc2tpbGwuZXhhbXBsZTCBnzANBgkqhkiG9w0BAQEFAAOBjQAwgYkCgYEApU5B+WZio6jEkSm4PbRHwahYjUkG4aAkKAuKaGVd0f3NpucE0StUR87yTcYKeMHQ5+pxEUF3GjOH1qgtBhGpAr98g5EZJUYgyquAllLmwwdIEJCVRZYjOsSVA1izxZKrZG6NKaFOztvICJrOUa9U3TXaWYhG7zYZsvnqaOtUdGcCAwEAAaOBmzCBmDAdBgNVHQ4EFgQUSiAzgwZgcAtI+cGhXwaijABhZqwwHwYDVR0jBBgwFoAUSiAzgwZgcAtI+cGhXwaijABhZqwwDwYDVR0TAQH/BAUwAwEB/zAwBgNVHREEKTAngg1za2lsbC5leGFtcGxlhwR/AAABhxAAAAAAAAAAAAAAAAAAAAABMBMGA1UdJQQMMAoGCCsGAQUFBwMBMA0GCSqGSIb3DQEBCwUAA4GBAGTzhQgS8+0ldsRILBGhoSFRDlSp1BILBYkuXI6nvjfKyx5Ay4SW+bqcnsbBsxKwXskICpMsT7oirC68lPAgxXmI3tfkHKuduY6R63VZ0KJs5IHruwgNqPvw5H1clIwUt1dZMCYs8gti1/KsoOo/BGNeWWNtvi4BllP8HbIUzUUG');
const ENCRYPTED_KEY = base64('MIH0MF8GCSqGSIb3DQEFDTBSMDEGCSqGSIb3DQEFDDAkBBDWPeT6R2I6VyyiMifWdBPiAgIIADAMBggqhkiG9w0CCQUAMB0GCWCGSAFlAwQBAgQQ9kzecCX0YTD4IwI14kZX4QSBkHc92l1QZvBBXT8O1HRluRZQU+RoQ4q5MmHiYpD6KRhR7C43fgi7FikuyfyietvP0gDcDscBxS70xTrWnp9FwvXIhFPyUZaxt82cuA0eNEIqlJWfy+T/s9WlkVuBuBvD+jOd/pLwe/jHq+Lu4lsdv8tBazjt/xZAKt+4zlydnOPj3vAF/EKendhCLh1zMIqyhQ==');
const PSS_SIGNATURE = base64('czCj7duihdm564NuYUUaW877dEyh5YTHtWmFtQywv55BiBvELm+kcrdtkkrrhuqipnu4S5ETQak5GwFBD/vDLXffBqgT5n5LH7A+eUQR1bN51jSKBQWdxMdnb/P4BFKFPAR2rJiN22QXTLy0fBbnWBebyu132Z+JQJjR34vjkG8=');
const OAEP_CIPHERTEXT = base64('hZpnZ4+MufaqJSUOHPQttc9m2mEWsGmt3K5Onodalgv+u5Y3f/2jQNV1mMKe/lsbedde5rjoIdy+7hxd2guMFQLKqREE/vYoL1Lpfbi1O4olAgNnrW8++VEhBSvfxcwYv9zaQ06hsshfJp8mb90pH92n6GwSlMSRhIPucOcremI=');
const ECDSA_SIGNATURES = [
  'MEUCIQDrcRNMoWWARSok7CW1y3HKSVatFH857ROfcQLLuKsO5gIgX7Duejd7d+xhWolvedv92+9cefhU/hdReU7EcTSovnI=',
  'MGQCMBV9ETXZZjNt+iNuX672f+2meEty5gsFaomv5a3EOdpcrgPjoi9Snou+uVMz2UbDbAIwMcUeANVWzgExCelMP7TI8BpcSxisEYCL2xJQTsF3kN4LyZphQf+J6jsp3TVqOI36',
  'MIGHAkIB2/SdtCDGiORquj/G5PpD2r1Yx8QWwHyC2AK1VWFaLsxwIybm7u/7Rmk8NYnv27zmrMaFWZzUQNQ76UUjJkYtIkoCQSfMB6TNxlFL9kMp8aK4Ue8LCoBnPdCUy/VhIA/A6gm4szG4oFOXulYCiTRrClB8di/tbuitm+y6hmp9vCUF8jDi',
];

const CURVES = { 'P-256': 'prime256v1', 'P-384': 'secp384r1', 'P-521': 'secp521r1' };
const rsa = () => crypto.createPrivateKey({ key: RSA_KEY, format: 'der', type: 'pkcs1' });
const okp = (crv) => crypto.createPrivateKey({ key: { kty: 'OKP', crv, x: '', d: KEY.toString('base64url') }, format: 'jwk' });
const publicOf = crypto.createPublicKey;

function ec(crv = 'P-256') {
  const ecdh = crypto.createECDH(CURVES[crv]).setPrivateKey(KEY);
  const point = ecdh.getPublicKey().subarray(1);
  const [x, y, d] = [point.subarray(0, point.length / 2), point.subarray(point.length / 2), KEY].map((part) => part.toString('base64url'));
  return crypto.createPrivateKey({ key: { kty: 'EC', crv, x, y, d }, format: 'jwk' });
}

const eachKind = () => [rsa(), ec(), ec('P-521'), okp('Ed25519'), okp('X25519')];
const encryptor = (name, iv = IV, options = {}) => crypto.createCipheriv(name, KEY, iv, options);
const decryptor = (name, iv = IV, options = {}) => crypto.createDecipheriv(name, KEY, iv, options);
const whole = (cipher, data) => Buffer.concat([cipher.update(data), cipher.final()]);
const inPieces = (cipher, data) => [cipher.update(data.subarray(0, 5)), cipher.update(data.subarray(5, 32)), cipher.update(data.subarray(32)), cipher.final()];
const secretKey = (algorithm, usages) => subtle.importKey('raw', KEY, algorithm, false, usages);

/** What each gives, or its error. */
function outcomes(...actions) {
  return actions.map((action) => {
    try {
      return action();
    } catch (error) {
      return error;
    }
  });
}

function sealed(name, iv, options) {
  const cipher = encryptor(name, iv, options).setAAD(Buffer.from('header'));
  const [pieces, tag] = [inPieces(cipher, MESSAGE), cipher.getAuthTag()];
  const open = (header) => () => String(whole(decryptor(name, iv, options).setAuthTag(tag).setAAD(Buffer.from(header)), Buffer.concat(pieces)));
  return [pieces.map(hex), hex(tag), outcomes(open('header'), open('other'))];
}

async function signsOnTheWeb(algorithm, { privateKey, publicKey }) {
  const signature = await subtle.sign(algorithm, privateKey, MESSAGE);
  return [signature.byteLength, await subtle.verify(algorithm, publicKey, signature, MESSAGE), await subtle.verify(algorithm, publicKey, signature, KEY)];
}

async function rsaOnTheWeb(name, [privateUse, publicUse]) {
  const algorithm = { name, hash: 'SHA-256' };
  return {
    privateKey: await subtle.importKey('jwk', rsa().export({ format: 'jwk' }), algorithm, true, [privateUse]),
    publicKey: await subtle.importKey('spki', publicOf(rsa()).export({ format: 'der', type: 'spki' }), algorithm, true, [publicUse]),
  };
}

module.exports = {
  'the lists of algorithms': () => [crypto.getHashes(), crypto.getCiphers(), crypto.getCurves()].map(String),
  'each hash function': () => crypto.getHashes().filter((name) => !/blake|shake|sm3|md5-sha1/i.test(name)).map((name) => crypto.hash(name, 'é')),
  'other spellings': () => ['SHA256', 'SHA-256', 'sha-1', 'SHA2-512', 'MD5'].map((name) => crypto.createHash(name).digest('base64url')),
  'a hash in pieces': () => crypto.createHash('sha1').update('é', 'latin1').update('00ff', 'hex').update(new Uint16Array([258])).digest(),
  'a copy of a hash': () => {
    const hash = crypto.createHash('md5').update('a');
    return [hash.copy().update('b').digest('hex'), hash.digest('hex')];
  },
  'a long input': () => ['md5', 'ripemd160', 'sha1', 'sha224', 'sha512-256', 'sha3-384'].map((name) => crypto.createHash(name).update(bytes(70_001)).update('a').copy().update('b').digest('hex')),
  'a buffer that changes after an update': () => {
    const data = bytes(4);
    const hash = crypto.createHash('md5').update(data);
    data.fill(0);
    return hash.digest('hex');
  },
  'a hash as a stream': async () => hex(await buffer(crypto.createHash('sha256').end('text'))),
  'errors of hashes': () => outcomes(() => crypto.createHash('sha0'), () => crypto.createHash('md4'), () => crypto.hash('sha0', ''), () => crypto.createHmac('sha0', ''), () => crypto.createHash('sha1', { outputLength: 3 })),
  HMAC: () => ['', 'key', bytes(200), crypto.createSecretKey(KEY)].flatMap((key) => ['sha256', 'sha512', 'sha3-256'].map((name) => crypto.createHmac(name, key).update('é').digest('base64'))),
  'random values': async () => [crypto.randomBytes(70_000).subarray(-16).some(Boolean), (await promisify(crypto.randomBytes)(3)).length, crypto.randomInt(4, 5), /^[\da-f-]{14}4[\da-f-]{21}$/.test(crypto.randomUUID()), crypto.randomUUID() === crypto.randomUUID()],
  'filling a part at random': () => {
    const filled = crypto.randomFillSync(new Uint32Array(6), 1, 4);
    return [filled[0], filled.some(Boolean), filled[5], crypto.getRandomValues(new BigUint64Array(2)).every(Boolean)];
  },
  timingSafeEqual: () => outcomes(...[bytes(32), Buffer.alloc(32), IV, 'text'].map((other) => () => crypto.timingSafeEqual(KEY, other))),
  'a secret key': () => {
    const key = crypto.createSecretKey('00ff', 'hex');
    return [key.symmetricKeySize, key.export(), key.export({ format: 'jwk' }), key.equals(crypto.createSecretKey(KEY)), crypto.generateKeySync('aes', { length: 192 }).symmetricKeySize];
  },

  PBKDF2: async () => [hex(crypto.pbkdf2Sync('é', 'salt', 100, 70, 'sha512')), hex(await promisify(crypto.pbkdf2)('', '', 2, 16, 'md5'))],
  scrypt: async () => [hex(crypto.scryptSync('word', 'salt', 24)), hex(await promisify(crypto.scrypt)('word', '', 5, { N: 16, r: 2, p: 3 }))],
  HKDF: async () => [hex(crypto.hkdfSync('sha256', 'key', 'salt', 'info', 42)), hex(await promisify(crypto.hkdf)('sha1', '', '', '', 8))],
  'errors of derivation': () => outcomes(() => crypto.scryptSync('', '', 8, { N: 3 }), () => crypto.scryptSync('', '', 8, { N: 2 ** 16 }), () => crypto.pbkdf2Sync('', '', 1, 0, 'sha1'), () => crypto.pbkdf2Sync('', '', 1, 1, 'sha0'), () => crypto.hkdfSync('sha1', '', '', '', 9000)),

  'each mode of AES in pieces': () =>
    [128, 192, 256].flatMap((bits) =>
      ['cbc', 'ecb', 'ctr', 'cfb', 'ofb'].map((mode) => {
        const settings = [`aes-${bits}-${mode}`, bytes(bits / 8), mode === 'ecb' ? null : IV];
        const pieces = inPieces(crypto.createCipheriv(...settings), MESSAGE);
        return [pieces.map(hex), inPieces(crypto.createDecipheriv(...settings), Buffer.concat(pieces)).map(String)];
      }),
    ),
  'a counter that overflows': () => hex(whole(encryptor('aes-256-ctr', Buffer.alloc(16, 255)), MESSAGE)),
  'no padding': () => inPieces(decryptor('aes256').setAutoPadding(false), whole(encryptor('AES-256-CBC').setAutoPadding(false), bytes(48))).map(hex),
  GCM: () => [sealed('aes-256-gcm', NONCE), sealed('aes-256-gcm', IV, { authTagLength: 12 })],
  'ChaCha20-Poly1305': () => [sealed('chacha20-poly1305', NONCE), sealed('chacha20-poly1305', NONCE, { authTagLength: 8 })],
  'key wrap': () => {
    const wrapped = whole(encryptor('aes256-wrap', bytes(8)), bytes(24));
    return [hex(wrapped), outcomes(...[bytes(8), Buffer.alloc(8)].map((iv) => () => hex(whole(decryptor('aes256-wrap', iv), wrapped))))];
  },
  'a cipher as a stream': async () => String(await buffer(encryptor('aes-256-cbc').end(MESSAGE).pipe(decryptor('aes-256-cbc')))),
  'errors in making a cipher': () => outcomes(() => encryptor('rot13'), () => encryptor('aes-128-cbc'), () => encryptor('aes-256-cbc', NONCE), () => encryptor('aes-256-ecb'), () => encryptor('aes-256-gcm', ''), () => encryptor('aes-256-gcm', IV, { authTagLength: 5 })),
  'errors in using a cipher': () =>
    outcomes(
      () => whole(decryptor('aes-256-cbc'), KEY),
      () => whole(decryptor('aes-256-cbc'), NONCE),
      () => whole(encryptor('aes-256-cbc').setAutoPadding(false), NONCE),
      () => decryptor('aes-256-gcm').final(),
      () => decryptor('aes-256-gcm').setAuthTag(bytes(5)),
      () => encryptor('aes-256-gcm').getAuthTag(),
    ),
  'a finished cipher': () => {
    const cipher = encryptor('aes-256-cbc');
    return outcomes(() => cipher.final('hex'), () => cipher.final(), () => cipher.update('more'));
  },
  getCipherInfo: () => ['aes-128-cbc', 'aes-192-ecb', 'aes-256-gcm', 'aes128-wrap', 'chacha20-poly1305', 'rot13'].map((name) => crypto.getCipherInfo(name)),

  'the details of keys': () => eachKind().map((key) => [key.type, key.asymmetricKeyType, key.asymmetricKeyDetails, publicOf(key).type]),
  'keys as PKCS #8 and SPKI': () => eachKind().map((key) => [key.export({ format: 'pem', type: 'pkcs8' }), publicOf(key).export({ format: 'pem', type: 'spki' })]),
  'keys in older structures': () => [rsa().export({ format: 'pem', type: 'pkcs1' }), publicOf(rsa()).export({ format: 'pem', type: 'pkcs1' }), ec().export({ format: 'pem', type: 'sec1' })].map((pem) => [pem, publicOf(pem).asymmetricKeyType]),
  'keys as JWK': () => eachKind().map((key) => [key.export({ format: 'jwk' }), publicOf(key).export({ format: 'jwk' })]),
  'keys there and back': () =>
    eachKind().flatMap((key) =>
      ['pem', 'der', 'jwk'].map((format) => [
        crypto.createPrivateKey({ key: key.export({ format, type: 'pkcs8' }), format, type: 'pkcs8' }).equals(key),
        publicOf({ key: publicOf(key).export({ format, type: 'spki' }), format, type: 'spki' }).equals(publicOf(key)),
      ]),
    ),
  'keys that differ': () => ec().equals(crypto.generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey),
  'untidy PEM': () => {
    const pem = ec().export({ format: 'pem', type: 'pkcs8' });
    const variants = [pem.trim(), `a note\n${pem}more`, pem.replaceAll('\n', '\r\n'), pem.replaceAll('\n', '\\n'), pem.replaceAll('\n', ' '), pem.replaceAll('\n', '\n  '), pem.replaceAll('\n', '\n\n'), pem.replace(/(?<!-)\n(?!-)/g, ''), pem.replace('MI', ''), 'a secret'];
    return outcomes(...variants.map((text) => () => crypto.createPrivateKey(text).type));
  },
  'a key that Node encrypted': () => outcomes(...['word', 'wrong', undefined].map((passphrase) => () => crypto.createPrivateKey({ key: ENCRYPTED_KEY, format: 'der', type: 'pkcs8', passphrase }).equals(ec()))),
  'encrypting keys': () =>
    ['pkcs8', 'sec1'].map((type) => {
      const key = ec().export({ format: 'pem', type, cipher: 'aes-256-cbc', passphrase: 'word' });
      return [key.length, key.split('\n')[0], outcomes(() => crypto.createPrivateKey({ key, passphrase: 'word' }).equals(ec()), () => crypto.createPrivateKey(key))];
    }),
  'errors of keys': () => outcomes(() => publicOf({ key: IV, format: 'der', type: 'spki' }), () => crypto.createPrivateKey({ key: RSA_KEY, format: 'der', type: 'pkcs8' }), () => publicOf({ key: { kty: 'EC', crv: 'P-256', x: 'AA', y: 'AA' }, format: 'jwk' }), () => crypto.generateKeyPairSync('ec', { namedCurve: 'round' })),
  'new keys': async () => {
    const pairs = [crypto.generateKeyPairSync('rsa', { modulusLength: 1024 }), crypto.generateKeyPairSync('ed25519'), await promisify(crypto.generateKeyPair)('ec', { namedCurve: 'P-256' })];
    return pairs.map(({ privateKey, publicKey }) => [publicKey.asymmetricKeyDetails, crypto.verify(null, MESSAGE, publicKey, crypto.sign(null, MESSAGE, privateKey))]);
  },
  'new keys, encoded': () => {
    const { publicKey, privateKey } = crypto.generateKeyPairSync('x25519', { publicKeyEncoding: { format: 'jwk' }, privateKeyEncoding: { format: 'pem', type: 'pkcs8' } });
    return [Object.keys(publicKey), privateKey.length];
  },

  'RSA signatures': () => ['RSA-SHA256', 'sha1', 'md5', 'sha512', 'sha3-256', 'ripemd160'].map((name) => crypto.createSign(name).update(MESSAGE).sign(rsa(), 'base64')),
  'checking an RSA signature': () => {
    const signature = crypto.sign('sha256', MESSAGE, rsa());
    return [[MESSAGE, signature], [KEY, signature], [MESSAGE, IV]].map(([data, given]) => crypto.createVerify('sha256').update(data).verify(publicOf(rsa()), given));
  },
  PSS: () =>
    [PSS_SIGNATURE, ...[undefined, RSA_PSS_SALTLEN_DIGEST, 0].map((saltLength) => crypto.sign('sha256', MESSAGE, { key: rsa(), padding: RSA_PKCS1_PSS_PADDING, saltLength }))].map((signature) =>
      [undefined, RSA_PSS_SALTLEN_DIGEST, 0, 94].map((saltLength) => crypto.verify('sha256', MESSAGE, { key: rsa(), padding: RSA_PKCS1_PSS_PADDING, saltLength }, signature)),
    ),
  'ECDSA signatures that Node made': () => Object.keys(CURVES).map((curve, at) => [MESSAGE, KEY].map((data) => crypto.verify('sha1', data, ec(curve), base64(ECDSA_SIGNATURES[at])))),
  'ECDSA in both encodings': () =>
    ['der', 'ieee-p1363'].map((written) => {
      const signature = crypto.sign('sha512', MESSAGE, { key: ec(), dsaEncoding: written });
      return ['der', 'ieee-p1363'].map((dsaEncoding) => crypto.verify('sha512', MESSAGE, { key: ec(), dsaEncoding }, signature));
    }),
  Ed25519: async () => {
    const signature = await promisify(crypto.sign)(null, MESSAGE, okp('Ed25519'));
    return [hex(signature), [MESSAGE, KEY].map((data) => crypto.verify(null, data, okp('Ed25519'), signature))];
  },
  'errors of signatures': () =>
    outcomes(
      () => crypto.createSign('sha0'),
      () => crypto.sign('sha256', MESSAGE, okp('Ed25519')),
      () => crypto.sign(null, MESSAGE, okp('X25519')),
      () => crypto.createSign('sha256').sign(okp('Ed25519')),
      () => crypto.createVerify('sha256').verify({ key: ec(), dsaEncoding: 'ieee-p1363' }, IV),
      () => crypto.sign('sha512', MESSAGE, { key: rsa(), padding: RSA_PKCS1_PSS_PADDING, saltLength: 64 }),
    ),

  'RSA encryption': () => [{}, { oaepHash: 'sha256', oaepLabel: IV }, { padding: RSA_PKCS1_PADDING }].map((options) => String(crypto.privateDecrypt({ key: rsa(), ...options }, crypto.publicEncrypt({ key: rsa(), ...options }, MESSAGE)))),
  'a message that Node encrypted': () => outcomes(...['sha1', 'sha256'].map((oaepHash) => () => String(crypto.privateDecrypt({ key: rsa(), oaepHash }, OAEP_CIPHERTEXT)))),
  'encryption with the private key': () => [hex(crypto.privateEncrypt(rsa(), MESSAGE)), String(crypto.publicDecrypt(rsa(), crypto.privateEncrypt(rsa(), MESSAGE)))],
  'RSA without padding': () => [crypto.publicEncrypt, crypto.privateDecrypt].map((raise) => hex(raise({ key: rsa(), padding: RSA_NO_PADDING }, bytes(128)))),
  'errors of RSA': () => outcomes(() => crypto.publicEncrypt(rsa(), bytes(120)), () => crypto.publicEncrypt(ec(), IV), () => crypto.privateDecrypt(rsa(), Buffer.alloc(128, 255)), () => crypto.privateDecrypt(rsa(), bytes(129)), () => crypto.publicDecrypt(rsa(), bytes(128))),

  ECDH: () =>
    Object.values(CURVES).map((curve) => {
      const [own, other] = [KEY, IV].map((key) => crypto.createECDH(curve).setPrivateKey(key));
      return [own.computeSecret(other.getPublicKey(null, 'compressed'), null, 'hex'), other.getPublicKey('hex', 'hybrid'), other.getPrivateKey('hex')];
    }),
  'ECDH with new keys': () => {
    const [own, other] = [crypto.createECDH('prime256v1'), crypto.createECDH('prime256v1')];
    const [ownPoint, otherPoint] = [own.generateKeys(), other.generateKeys()];
    return [ownPoint.equals(otherPoint), own.computeSecret(otherPoint).equals(other.computeSecret(ownPoint)), outcomes(() => own.computeSecret(IV), () => own.setPrivateKey(Buffer.alloc(32)))];
  },
  diffieHellman: () => {
    const zero = publicOf({ key: { kty: 'OKP', crv: 'X25519', x: 'A'.repeat(43) }, format: 'jwk' });
    return outcomes(...[[ec(), ec()], [okp('X25519'), okp('X25519')], [ec(), ec('P-384')], [okp('X25519'), zero]].map(([privateKey, publicKey]) => () => hex(crypto.diffieHellman({ privateKey, publicKey }))));
  },

  'the fields of a certificate': () => {
    const certificate = new crypto.X509Certificate(CERTIFICATE);
    return 'subject issuer subjectAltName infoAccess validFrom validTo validToDate fingerprint fingerprint256 keyUsage serialNumber ca'.split(' ').map((field) => certificate[field]);
  },
  'the key of a certificate': () => {
    const pem = String(new crypto.X509Certificate(CERTIFICATE));
    const certificate = new crypto.X509Certificate(pem);
    return [pem, publicOf(pem).equals(certificate.publicKey), [rsa(), ec()].map((key) => [certificate.checkPrivateKey(key), certificate.verify(publicOf(key))])];
  },
  'a certificate that was tampered with': () => new crypto.X509Certificate(Buffer.from(CERTIFICATE.toString('latin1').replace('Quiz', 'Quip'), 'latin1')).verify(publicOf(rsa())),
  'no certificate': () => new crypto.X509Certificate('text'),

  'WebCrypto: digests and HMAC': async () => {
    const key = await secretKey({ name: 'HMAC', hash: 'SHA-384' }, ['sign', 'verify']);
    return [hex(await subtle.digest('SHA-1', MESSAGE)), hex(await subtle.sign('HMAC', key, MESSAGE)), await signsOnTheWeb('HMAC', { privateKey: key, publicKey: key })];
  },
  'WebCrypto: AES': () =>
    Promise.all(
      [{ name: 'AES-CBC', iv: IV }, { name: 'AES-CTR', counter: Buffer.alloc(16, 255), length: 12 }, { name: 'AES-GCM', iv: NONCE, additionalData: IV, tagLength: 96 }].map(async (algorithm) => {
        const key = await secretKey(algorithm.name, ['encrypt', 'decrypt']);
        const ciphertext = await subtle.encrypt(algorithm, key, MESSAGE);
        return [hex(ciphertext), hex(await subtle.decrypt(algorithm, key, ciphertext)), await subtle.decrypt(algorithm, key, KEY).then(hex, (error) => error)];
      }),
    ),
  'WebCrypto: wrapping a key': async () => {
    const wrapper = await secretKey('AES-KW', ['wrapKey', 'unwrapKey']);
    const wrapped = await subtle.wrapKey('raw', await subtle.importKey('raw', IV, 'AES-GCM', true, ['encrypt']), wrapper, 'AES-KW');
    return [hex(wrapped), await subtle.exportKey('jwk', await subtle.unwrapKey('raw', wrapped, wrapper, 'AES-KW', 'AES-GCM', true, ['encrypt']))];
  },
  'WebCrypto: derivation': () => Promise.all(['PBKDF2', 'HKDF'].map(async (name) => hex(await subtle.deriveBits({ name, hash: 'SHA-256', salt: IV, info: NONCE, iterations: 10 }, await secretKey(name, ['deriveBits']), 128)))),
  'WebCrypto: RSA signatures': () => Promise.all(['RSASSA-PKCS1-v1_5', 'RSA-PSS'].map(async (name) => signsOnTheWeb({ name, saltLength: 32 }, await rsaOnTheWeb(name, ['sign', 'verify'])))),
  'WebCrypto: RSA encryption': async () => {
    const { privateKey, publicKey } = await rsaOnTheWeb('RSA-OAEP', ['decrypt', 'encrypt']);
    return [publicKey.algorithm, hex(await subtle.exportKey('pkcs8', privateKey)), hex(await subtle.decrypt('RSA-OAEP', privateKey, await subtle.encrypt('RSA-OAEP', publicKey, MESSAGE)))];
  },
  'WebCrypto: signatures on curves': () => Promise.all([{ name: 'ECDSA', namedCurve: 'P-384', hash: 'SHA-384' }, { name: 'Ed25519' }].map(async (algorithm) => signsOnTheWeb(algorithm, await subtle.generateKey(algorithm, false, ['sign', 'verify'])))),
  'WebCrypto: key agreement': () =>
    Promise.all(
      [[{ name: 'ECDH', namedCurve: 'P-256' }, ec()], [{ name: 'X25519' }, okp('X25519')]].map(async ([algorithm, key]) => {
        const own = await subtle.importKey('pkcs8', key.export({ format: 'der', type: 'pkcs8' }), algorithm, false, ['deriveBits']);
        const raw = await subtle.exportKey('raw', publicOf(key).toCryptoKey(algorithm, true, []));
        return [hex(raw), hex(await subtle.deriveBits({ ...algorithm, public: await subtle.importKey('raw', raw, algorithm, true, []) }, own, 128))];
      }),
    ),
  'WebCrypto: a point that is not on the curve': () => subtle.importKey('raw', Buffer.alloc(65, 4), { name: 'ECDH', namedCurve: 'P-256' }, true, []),
};
