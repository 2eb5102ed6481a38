import {
  calcPrice,
  extractUsage,
  findProvider,
  type PriceContext,
  type Usage as TokenCounts,
} from "@pydantic/genai-prices";
import type { Charge } from "../agents/executor.ts";
import type { Endpoint, Json } from "./apis/model-api.ts";

// The library uses the prices that it ships with. It goes online only through `updatePrices`, which is never called.

/** The Action's bundle has the prices of only these. */
const PROVIDERS = ["anthropic", "openai", "google"];

/** The counts in a reply, where the input includes what came from the cache. Undefined if they cannot be read. */
export function readCounts(
  { provider: providerId, flavor }: Endpoint["usageFormat"],
  reply: Json,
): { model: string | null; usage: TokenCounts } | undefined {
  const provider = findProvider({ providerId });
  try {
    const found = provider && extractUsage(provider, reply, flavor);
    return Object.values(found?.usage ?? {}).every((count = 0) => count >= 0) ? found : undefined;
  } catch {
    return undefined;
  }
}

/**
 * @param models the name in the reply and the one in the request. The first that has a price counts.
 * @param tier OpenAI's `service_tier`, such as `priority`, which costs more.
 */
export function chargeFor(counts: TokenCounts, models: readonly string[], tier: unknown): Charge {
  const { input_tokens = 0, cache_read_tokens = 0, output_tokens = 0 } = counts;
  const tokens = Math.max(input_tokens - cache_read_tokens, 0) + output_tokens;
  // The library throws if the details do not add up, as when more was cached than was sent.
  for (const usage of [counts, { input_tokens, output_tokens }]) {
    try {
      const cost_usd = listPrice(usage, models, typeof tier === "string" ? { service_tier: tier } : {});
      if (cost_usd !== undefined) return { tokens, cost_usd };
    } catch {}
  }
  return { tokens, cost_usd: 0, unpricedModel: models.at(-1) };
}

function listPrice(usage: TokenCounts, models: readonly string[], priceContext: PriceContext): number | undefined {
  for (const model of models) {
    for (const providerId of PROVIDERS) {
      // A gateway serves any provider's model by any API, often under a name such as `anthropic/claude-sonnet-4-6`.
      const price = calcPrice(usage, model.slice(model.lastIndexOf("/") + 1), { providerId, priceContext });
      if (price) return price.total_price;
    }
  }
  return undefined;
}
