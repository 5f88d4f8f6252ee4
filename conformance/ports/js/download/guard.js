// Keeps a provider's URLs off the private network (GUARD-2).
import dns from "node:dns";
import { BlockList, isIP } from "node:net";
import { MediaError } from "../engine/errors.js";
import { parseUrl } from "../engine/url.js";

const family = (address) => `ipv${isIP(address)}`;

// A BlockList also matches these IPv4 ranges in their IPv6-mapped form.
const PRIVATE = new BlockList();
for (const range of [
  ...["0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12", "192.168.0.0/16"],
  ...["::/127", "fc00::/7", "fe80::/10"],
]) {
  const [address, bits] = range.split("/");
  PRIVATE.addSubnet(address, Number(bits), family(address));
}

const isPrivate = (address) => PRIVATE.check(address, family(address));

/** A `guard` for HttpClient. A name is checked inside the connection's own lookup, so it cannot change after. */
export function addressGuard({ verb, style, options, redactor }, { trustsBase = true } = {}) {
  const exempt = [...(trustsBase ? [style.baseUrl] : []), ...(options.allowPrivateOrigins ?? [])].map(
    (url) => parseUrl(url).site.origin,
  );
  return (site) => {
    if (exempt.includes(site.origin)) return undefined;
    const refusal = new MediaError(
      "refused",
      `${verb}: ${redactor.quote(site.origin)} is a private address; list it in allowPrivateOrigins to fetch from it`,
    );
    const host = site.hostname.replace(/^\[|\]$/g, "");
    if (isIP(host) && isPrivate(host)) throw refusal;
    return (name, settings, done) =>
      dns.lookup(name, settings, (error, found, version) => {
        if (error) return done(error);
        const addresses = settings.all ? found.map(({ address }) => address) : [found];
        return addresses.some(isPrivate) ? done(refusal) : done(null, found, version);
      });
  };
}
