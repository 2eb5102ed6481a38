import { BlockList, isIP } from "node:net";

const IPV4 = [
  ...["0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12", "192.0.0.0/24"],
  ...["192.168.0.0/16", "198.18.0.0/15", "224.0.0.0/3"],
  // Azure's host agent, which GitHub's runners can reach. Its address only looks public.
  "168.63.129.16/32",
];
/** Local ranges, and those that wrap an IPv4 address for a tunnel. */
const IPV6 = [
  ...["::/96", "::ffff:0:0:0/96", "64:ff9b:1::/48", "100::/64", "2001::/32", "2002::/16"],
  ...["fc00::/7", "fe80::/9", "ff00::/8"],
];

const subnets = (ranges: readonly string[]): (readonly [string, number])[] =>
  ranges.map((range) => range.split("/")).map(([start = "", bits]) => [start, Number(bits)]);

const PRIVATE = new BlockList();
for (const [start, bits] of subnets(IPV6)) PRIVATE.addSubnet(start, bits, "ipv6");
for (const [start, bits] of subnets(IPV4)) {
  // This covers the mapped form, `::ffff:10.0.0.1`, too.
  PRIVATE.addSubnet(start, bits, "ipv4");
  // A network with only IPv6 reaches every IPv4 address under this prefix.
  PRIVATE.addSubnet(`64:ff9b::${start}`, 96 + bits, "ipv6");
}

/** True for all but a public address: loopback, private, link-local and multicast ones, and text that is no address. */
export function isPrivateAddress(address: string): boolean {
  const family = isIP(address);
  return family === 0 || address.includes("%") || PRIVATE.check(address, family === 4 ? "ipv4" : "ipv6");
}
