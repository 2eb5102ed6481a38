/** A name in lower case, or an address in its shortest form and without brackets. */
export interface Endpoint {
  readonly host: string;
  readonly port: number;
}

/** An entry of `run.network.allow`. Its host may start with `*.`. Without a port, it stands for 80 and 443. */
export interface HostPattern {
  readonly host: string;
  readonly port?: number;
}

const MAX_HOST_LENGTH = 253;
const NAME = /^[\w-]+(\.[\w-]+)*$/;

export const isAddress = (host: string): boolean => /^[\d.]+$|:/.test(host);

/**
 * Reads `host` or `host:port`. Every spelling of a host gives the same result, so that `0x7f.1`, `::ffff:127.0.0.1`
 * or `Example.COM.` cannot slip past a rule.
 */
export function parseHost(text: string): HostPattern | undefined {
  const bracketed = /^[\da-f.]*:[\da-f.]*:[\da-f:.]*$/i.test(text) ? `[${text}]` : text;
  const [, written, digits] = /^(\[[\da-f:.]+\]|[^\s:/\\?#@%[\]]+)(?::(\d{1,5}))?$/i.exec(bracketed) ?? [];
  if (written === undefined || !URL.canParse(`http://${written}`)) return undefined;
  const host = withoutMapping(new URL(`http://${written}`).hostname.replace(/^\[|\]$|\.$/g, ""));
  if (host.length > MAX_HOST_LENGTH || !(isAddress(host) || NAME.test(host))) return undefined;
  if (digits === undefined) return { host };
  const port = Number(digits);
  return port >= 1 && port <= 65_535 ? { host, port } : undefined;
}

function withoutMapping(host: string): string {
  const groups = /^::ffff:(\w+):(\w+)$/.exec(host)?.slice(1);
  return groups?.flatMap((hex) => [Number.parseInt(hex, 16) >> 8, Number.parseInt(hex, 16) & 255]).join(".") ?? host;
}

export function parseHostPattern(text: string): HostPattern | undefined {
  if (!text.startsWith("*.")) return parseHost(text);
  const parent = parseHost(text.slice(2));
  return parent && !isAddress(parent.host) ? { ...parent, host: `*.${parent.host}` } : undefined;
}

/** Where an `http` or `https` URL leads. */
export function urlEndpoint(text: string): Endpoint | undefined {
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) return undefined;
  const url = new URL(text);
  const found = parseHost(url.host);
  return found && { port: url.protocol === "https:" ? 443 : 80, ...found };
}

export const isWebPort = (port: number): boolean => port === 80 || port === 443;

export function authority({ host, port }: Endpoint): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}

/** The entry of `run.network.allow` that lists an endpoint. */
export function allowEntry(endpoint: Endpoint): string {
  return isWebPort(endpoint.port) ? endpoint.host : authority(endpoint);
}

export function isLoopback(host: string): boolean {
  return /^(localhost|127\.[\d.]+|::1?|0\.0\.0\.0)$/.test(host);
}
