/** What the proxy knows of one provider's API: how a client finds it, what may be asked of it, and how it reports usage. */
export interface ModelApi {
  /** The variables that may hold its key or token. */
  readonly keyVariables: readonly [string, ...string[]];
  readonly baseUrlVariable: string;
  readonly defaultBaseUrl: string;
  /** What clients expect at the end of the base URL, such as `/v1`. */
  readonly basePath: string;
  /** The variable with the user's own `Name: value` headers, and what separates them. */
  readonly customHeaders: { readonly variable: string; readonly separator: RegExp };
  /** The request headers that are passed on. Any other might tell a gateway to send the key elsewhere. */
  readonly passedHeaders: RegExp;
  readonly endpoints: readonly Endpoint[];
}

/** A path at which a model answers and says what it used. */
export interface Endpoint {
  /** What follows the base URL. A group captures the model's name, if the path has it. */
  readonly path: RegExp;
  /** The price library's names for the provider and for this form of reply. */
  readonly usageFormat: { readonly provider: string; readonly flavor: string };
  /** Why the request may not be sent, if it may not. */
  refusal(body: Json): Refusal | undefined;
  /** The request, changed so that the reply reports its usage. */
  askForUsage?(body: Json): Json;
  /** Adds one event of a stream, or a whole reply, to what is known of the usage. */
  readEvent(event: Json, known: UsageReport): UsageReport;
}

export interface UsageReport {
  /** The model's name and the counts, under the keys that they have in a reply that is not streamed. */
  readonly reply?: Json;
  /** The counts are the last ones, so they cover the whole reply. */
  readonly isFinal?: boolean;
}

/** These reach the run's summary, so they quote nothing from the request. */
export const REFUSALS = {
  path: "a path that is not for metered inference",
  key: "a key that is not the agent's own",
  body: "a body that is not a JSON object of at most 64 MB",
  tool: "a tool that runs at the provider, such as web search",
  url: "an input that the provider would have to fetch",
  unmetered: "work whose cost the reply would not show, such as a background job",
} as const;
export type Refusal = keyof typeof REFUSALS;

export type Json = Readonly<Record<string, unknown>>;

export const isObject = (value: unknown): value is Json =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const asObject = (value: unknown): Json => (isObject(value) ? value : {});

/** A list's items. Some servers take a single item in place of a list, so that is checked too. */
export const asList = (value: unknown): unknown[] => [value ?? []].flat();

/** Whether a request's field asks for something. Clients often send `null`, `false` or `[]` for what they do not use. */
export const isSet = (value: unknown): boolean => asList(value).some((item) => item !== false);

/** Every object in a value, at any depth, but for those under the keys that hold a tool's own data. */
export function objectsIn(value: unknown, skippedKeys: readonly string[] = []): Json[] {
  if (Array.isArray(value)) return value.flatMap((item) => objectsIn(item, skippedKeys));
  if (!isObject(value)) return [];
  const inner = Object.entries(value).filter(([key]) => !skippedKeys.includes(key));
  return [value, ...inner.flatMap(([, item]) => objectsIn(item, skippedKeys))];
}
