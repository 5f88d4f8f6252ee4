// Ends the process at any socket or name look-up outside loopback. An error would not do: an SDK would retry it.
import dgram from "node:dgram";
import dns from "node:dns";
import { syncBuiltinESMExports } from "node:module";
import net from "node:net";

function refuse(what) {
  console.error(`${what} is not a loopback address. Point the SDK at the fake server`);
  process.exit(3);
}

const connect = net.Socket.prototype.connect;
net.Socket.prototype.connect = function (...args) {
  const [first, second] = args.flat(); // net.connect passes its arguments as one array
  const host = typeof first === "object" ? first.path || first.host : second;
  const isLoopback = net.isIPv4(host) ? host.startsWith("127.") : host === "::1";
  return isLoopback ? connect.apply(this, args) : refuse(host);
};

// A connection to an address needs no look-up and no datagram.
for (const owner of [dns, dns.promises, dns.Resolver.prototype, dns.promises.Resolver.prototype]) {
  for (const name of Object.getOwnPropertyNames(owner)) {
    if (/^(lookup|resolve|reverse)/.test(name)) owner[name] = refuse;
  }
}
for (const name of ["bind", "connect", "send"]) dgram.Socket.prototype[name] = () => refuse("a datagram's target");
syncBuiltinESMExports();
