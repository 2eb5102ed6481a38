import fc from "fast-check";
import { expect, it } from "vitest";
import { stringify } from "yaml";
import * as z from "zod";
import { configSchema } from "../../src/config/schema.ts";
import { recipeSchema } from "../../src/plan/roster/recipe-schema.ts";
import { catchInputError } from "../../src/text/input-error.ts";
import { parseYaml } from "../../src/text/yaml.ts";

const seeded = { seed: 6, numRuns: 500 };
const PIECES = [
  ..."\n :-#'\"[]{}*&!|>,?%@\t\\\u00a0",
  ...["\r\n", "\n  ", "---", "<<: ", "&a ", "*a", "!!binary ", "!!set ", "~", "1", "__proto__: ", "constructor: "],
  ...["gate: ", "approvals: ", "personas: ", "persona_router: ", "spec: ", "roles: "],
];

it.each([
  ["a config", configSchema],
  ["a recipe", recipeSchema],
])("any text given as %s is read, or refused with a line number inside the text", (_what, schema) => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...PIECES), { maxLength: 20 }), (parts) => {
      const text = parts.join("");
      const result = catchInputError(() => parseYaml("a.yml", text, schema));
      expect(result.ok || result.problems.length > 0).toBe(true);
      for (const { line } of result.problems ?? []) {
        expect(line).toBeGreaterThan(0);
        expect(line).toBeLessThanOrEqual(text.split("\n").length);
      }
    }),
    seeded,
  );
});

it("reads back what a YAML library wrote, with a BOM and CRLF too", () => {
  const schema = z.record(z.string(), z.array(z.string()));
  fc.assert(
    fc.property(fc.dictionary(fc.stringMatching(/^[a-z]{1,8}$/), fc.array(fc.string())), (data) => {
      const text = stringify(data);
      for (const saved of [text, `\uFEFF${text.replaceAll("\n", "\r\n")}`]) {
        expect(parseYaml("a.yml", saved, schema)).toEqual({ ...data });
      }
    }),
    seeded,
  );
});
