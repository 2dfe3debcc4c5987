const failure = require('../failure');

const SECRET = 'a secret of at least thirty-two bytes';
const ISSUED = 1_772_000_000;

module.exports = {
  async jsonwebtoken() {
    const jwt = require('jsonwebtoken');
    const token = jwt.sign({ sub: 'player', iat: ISSUED }, SECRET, { expiresIn: '1h' });
    const { privateKey, publicKey } = require('node:crypto').generateKeyPairSync('ec', { namedCurve: 'P-256' });
    const signed = jwt.sign({ sub: 'player', iat: ISSUED }, privateKey.export({ type: 'pkcs8', format: 'pem' }), { algorithm: 'ES256' });
    return [
      token,
      jwt.verify(token, SECRET, { clockTimestamp: ISSUED + 60 }),
      jwt.verify(signed, publicKey.export({ type: 'spki', format: 'pem' })),
      await failure(() => jwt.verify(token, SECRET, { clockTimestamp: ISSUED + 7200 })),
      await failure(() => jwt.verify(token, 'another')),
    ];
  },

  async jose() {
    const { SignJWT, createLocalJWKSet, exportJWK, generateKeyPair, jwtVerify } = await import('jose');
    const sign = (alg, key) => new SignJWT({ sub: 'player' }).setProtectedHeader({ alg }).setIssuedAt(ISSUED).sign(key);
    const token = await sign('HS256', new TextEncoder().encode(SECRET));
    const { privateKey, publicKey } = await generateKeyPair('ES256');
    const keys = createLocalJWKSet({ keys: [await exportJWK(publicKey)] });
    const { payload } = await jwtVerify(await sign('ES256', privateKey), keys);
    return [token, payload, await failure(() => jwtVerify(token, new Uint8Array(32)))];
  },

  async bcryptjs() {
    const bcrypt = require('bcryptjs');
    const hash = await bcrypt.hash('1234', 4);
    return [bcrypt.hashSync('1234', '$2b$04$abcdefghijklmnopqrstuu'), await bcrypt.compare('1234', hash), await bcrypt.compare('4321', hash)];
  },

  'crypto-js'() {
    const { AES, HmacSHA256, MD5, enc } = require('crypto-js');
    const sealed = AES.encrypt('Zoë', SECRET).toString();
    return [MD5('Zoë').toString(), HmacSHA256('Zoë', SECRET).toString(enc.Base64), AES.decrypt(sealed, SECRET).toString(enc.Utf8)];
  },

  'oauth-1.0a'() {
    const OAuth = require('oauth-1.0a');
    const sign = (text, key) => require('node:crypto').createHmac('sha1', key).update(text).digest('base64');
    const oauth = new OAuth({ consumer: { key: 'dummy', secret: SECRET }, signature_method: 'HMAC-SHA1', hash_function: sign });
    Object.assign(oauth, { getNonce: () => 'nonce', getTimeStamp: () => ISSUED });
    return oauth.toHeader(oauth.authorize({ url: 'https://api.example.test/post?a=1', method: 'POST', data: { status: 'Zoë (7)!' } }));
  },

  aws4() {
    const request = { service: 'sqs', region: 'eu-west-1', path: '/?Action=ListQueues&Prefix=a b', headers: { 'X-Amz-Date': '20260301T090000Z' } };
    return require('aws4').sign(request, { accessKeyId: 'dummy', secretAccessKey: 'dummy' }).headers;
  },

  md5: () => [require('md5')('Zoë'), require('md5')(Buffer.from([0, 255]))],

  async uuid() {
    const { v4, v5, v7, validate, version } = await import('uuid');
    return [v5('alexa', v5.DNS), validate(v4()), version(v7()), v4() === v4()];
  },

  async nanoid() {
    const { customAlphabet, nanoid } = await import('nanoid');
    return [/^[\w-]{21}$/.test(nanoid()), /^\d{6}$/.test(customAlphabet('0123456789', 6)()), nanoid() === nanoid()];
  },
};
