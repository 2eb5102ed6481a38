import {
  type Endpoint,
  type HostPattern,
  isAddress,
  isLoopback,
  isWebPort,
  parseHost,
  parseHostPattern,
} from "../../config/hosts.ts";
import {
  type ClosedNetworkConfig,
  isPreset,
  LOWEST_FORWARDED_PORT,
  PRESETS,
  type Preset,
} from "../../config/network.ts";

export const REFUSAL_REASONS = ["unlisted", "private_address", "model_provider", "no_tls_name"] as const;
export type RefusalReason = (typeof REFUSAL_REASONS)[number];

export interface Refusal extends Endpoint {
  readonly reason: RefusalReason;
}

/** What the user's own machine is set up to use. Nothing here comes from the repository, which agents can edit. */
export interface UserEndpoints {
  readonly mirrors: readonly (Endpoint & { readonly preset: Preset })[];
  readonly gateways: readonly Endpoint[];
}

/** What one process may reach. */
export interface NetworkPolicy extends UserEndpoints {
  readonly allow: readonly HostPattern[];
  readonly holdsCredentials: boolean;
}

/** A provider fetches pages and keeps files for whoever has a key, so its host is a way out, and a way to spend. */
const MODEL_PROVIDERS = [
  /(^|\.)(anthropic\.com|claude\.ai|claude\.com|openai\.com|chatgpt\.com|githubcopilot\.com|openrouter\.ai|opencode\.ai)$/,
  /(^|\.)(openai\.azure\.com|services\.ai\.azure\.com|cognitiveservices\.azure\.com|models\.github\.ai)$/,
  /(^|[.-])(generativelanguage|aiplatform|cloudcode-pa)\.([\w.-]+\.)?googleapis\.com$/,
  /(^|\.)bedrock[\w.-]*\.(amazonaws\.com|api\.aws)$/,
  /^api\.(mistral\.ai|x\.ai|deepseek\.com|groq\.com|together\.xyz|fireworks\.ai|cohere\.com)$/,
];

/** A preset stands for its hosts, and for the user's mirrors of them. */
export function networkPolicy(
  { allow }: ClosedNetworkConfig,
  user: UserEndpoints,
  holdsCredentials: boolean,
): NetworkPolicy {
  const written = allow.flatMap((entry): readonly string[] => (isPreset(entry) ? PRESETS[entry] : [entry]));
  const mirrors = user.mirrors.filter(({ preset }) => allow.includes(preset));
  return {
    ...user,
    holdsCredentials,
    allow: [...written.flatMap((entry) => parseHostPattern(entry) ?? []), ...mirrors],
  };
}

function matches({ host, port }: HostPattern, target: Endpoint): boolean {
  const sameHost = host.startsWith("*.")
    ? target.host.endsWith(host.slice(1))
    : host === target.host || (isLoopback(host) && isLoopback(target.host));
  return sameHost && (port === undefined ? isWebPort(target.port) : port === target.port);
}

const isAmong = (patterns: readonly HostPattern[], target: Endpoint): boolean =>
  patterns.some((pattern) => matches(pattern, target));

function isBarredProvider({ gateways, holdsCredentials }: NetworkPolicy, target: Endpoint): boolean {
  return !holdsCredentials && (MODEL_PROVIDERS.some((hosts) => hosts.test(target.host)) || isAmong(gateways, target));
}

/** Decided before any lookup, since the query for a name would itself carry data out. */
export function refusalByName(policy: NetworkPolicy, target: Endpoint): "model_provider" | "unlisted" | undefined {
  if (isBarredProvider(policy, target)) return "model_provider";
  return isAmong(policy.allow, target) ? undefined : "unlisted";
}

/**
 * A listed host often shares its address with anybody's sites, as on a CDN. So the name that TLS asks for must be listed
 * too. A client that was given an address sends no name.
 */
export function serverNameRefusal(
  policy: NetworkPolicy,
  target: Endpoint,
  serverName: string | undefined,
): Refusal | undefined {
  if (serverName === undefined && isAddress(target.host)) return undefined;
  const host = parseHost(serverName ?? "")?.host;
  if (host === undefined) return { ...target, reason: "no_tls_name" };
  const reason = refusalByName(policy, { ...target, host });
  return reason && { ...target, host, reason };
}

/** Whether a listed host may lead to this private address. */
export function mayBePrivate(policy: NetworkPolicy, target: Endpoint, address: string): boolean {
  const resolved = { host: address, port: target.port };
  if (isBarredProvider(policy, resolved)) return false;
  return isAmong([...policy.mirrors, ...policy.gateways], target) || isAmong(policy.allow, resolved);
}

/** Tools go to loopback without a proxy, so a listed host there is forwarded too. */
export function forwardedPorts({ ports }: ClosedNetworkConfig, policy: NetworkPolicy): number[] {
  const listed = policy.allow.flatMap(({ host, port }) => (isLoopback(host) && port !== undefined ? [port] : []));
  return [...ports, ...listed].filter(
    (port) => port >= LOWEST_FORWARDED_PORT && !isBarredProvider(policy, { host: "localhost", port }),
  );
}

/** An agent can make up any number of names. */
const MAX_REFUSALS = 50;

/** Whether a run that has these refusals on record should add this one. */
export function isNewRefusal(known: readonly Refusal[], { host, port, reason }: Refusal): boolean {
  return (
    known.length < MAX_REFUSALS && !known.some((it) => it.host === host && it.port === port && it.reason === reason)
  );
}
