import { join } from "node:path";
import { findProvider } from "@pydantic/genai-prices";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { ACTION_OPTIONS } from "../../../scripts/build-action.mjs";
import { chargeFor } from "../../../src/run/model-proxy/prices.ts";
import { scratch } from "../../support/scratch.ts";

test("the Action's shortened price list prices every model as the whole one does", async () => {
  const outfile = join(scratch().root, "prices.mjs");
  const entryPoints = ["src/run/model-proxy/prices.ts"];
  await build({ ...ACTION_OPTIONS, entryPoints, outfile, bundle: true, platform: "node", format: "esm" });
  const bundled = await import(outfile);
  const models = ["anthropic", "openai", "google", "deepseek"].flatMap(
    (providerId) => findProvider({ providerId }).models,
  );
  const counts = { input_tokens: 300_000, cache_read_tokens: 1000, output_tokens: 2000 };
  const charges = (price) => models.map(({ id }) => price(counts, [id], "priority"));
  expect(charges(bundled.chargeFor)).toEqual(charges(chargeFor));
  expect(charges(chargeFor).filter(({ cost_usd }) => cost_usd > 0).length).toBeGreaterThan(100);
});
