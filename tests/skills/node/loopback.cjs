// Keeps a skill that runs on native Node away from the network. It works below HTTP, so that it also holds for
// undici's pools and for agents that a package brings.
const dgram = require('node:dgram');
const dns = require('node:dns');
const { syncBuiltinESMExports } = require('node:module');
const net = require('node:net');
const tls = require('node:tls');

const LOOPBACK = '127.0.0.1';
const connect = net.Socket.prototype.connect;

/** Opens a connection that `divert` leaves alone. */
exports.connectDirectly = (port) => connect.call(new net.Socket(), { host: LOOPBACK, port });

/** Whatever host the skill names, its connections reach `plainPort`. Those with TLS reach `securePort`, without TLS. */
exports.divert = ({ plainPort, securePort }) => {
  net.Socket.prototype.connect = function (...parameters) {
    // `net.connect` hands its own arguments on as one array.
    const listener = parameters.flat().find((parameter) => typeof parameter === 'function');
    return connect.call(this, { host: LOOPBACK, port: plainPort }, listener);
  };

  tls.connect = (...parameters) => {
    const socket = Object.assign(exports.connectDirectly(securePort), { encrypted: true, authorized: true, alpnProtocol: false });
    const { timeout } = parameters.find((parameter) => typeof parameter === 'object') ?? {};
    if (timeout) socket.setTimeout(timeout);
    const listener = parameters.find((parameter) => typeof parameter === 'function');
    if (listener) socket.once('secureConnect', listener);
    return socket.once('connect', () => process.nextTick(() => socket.emit('secureConnect')));
  };

  const found = (options) => (options?.all ? [{ address: LOOPBACK, family: 4 }] : { address: LOOPBACK, family: 4 });
  dns.promises.lookup = async (host, options) => found(options);
  dns.lookup = (host, options, callback = options) => {
    if (options?.all) process.nextTick(callback, null, found(options));
    else process.nextTick(callback, null, LOOPBACK, 4);
  };
  for (const resolver of [dns, dns.promises, dns.Resolver.prototype, dns.promises.Resolver.prototype]) {
    const queries = Object.getOwnPropertyNames(resolver).filter((name) => /^(resolve|reverse|lookupService)/.test(name));
    for (const name of queries) resolver[name] = refusal(`dns.${name}`);
  }
  for (const name of ['connect', 'send']) dgram.Socket.prototype[name] = refusal(`dgram's ${name}`);
  syncBuiltinESMExports();
};

function refusal(name) {
  return () => {
    throw new Error(`${name} would leave this machine`);
  };
}
