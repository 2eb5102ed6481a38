import { describe, expect, it } from "vitest";
import * as z from "zod";
import { strictSchema } from "../../../src/run/agents/runners/strict-schema.ts";
import * as answers from "../../../src/run/answers.ts";
import { anthropicProblems, openaiProblems, withRequiredKeys } from "../../support/schema-rules.ts";

const exported = Object.entries(answers).filter(([, value]) => value instanceof z.ZodType);

describe("the answer schema that a runner sends", () => {
  it("is checked for the results of all roles", () => {
    expect(exported.map(([name]) => name)).toEqual(
      expect.arrayContaining(["planResult", "testerResult", "checkResult"]),
    );
  });

  it.each(exported)("keeps both providers' rules, and its emptiest answer can be read: %s", (_name, result) => {
    const schema = strictSchema(answers.answerSchema(result));
    expect([...openaiProblems(schema), ...anthropicProblems(schema)]).toEqual([]);
    expect(answers.readAs(result, withRequiredKeys(schema.properties.result, {}))).toHaveProperty("value");
  });

  it.each([
    ["no keys", z.object({}), openaiProblems],
    ["an optional key", z.object({ a: z.array(z.object({ b: z.string().optional() })) }), openaiProblems],
    ["a default", z.object({ a: z.string().default("") }), openaiProblems],
    ["a range", z.object({ minimum: z.int().min(1).nullable() }), anthropicProblems],
    ["unknown keys", z.looseObject({ a: z.string() }), anthropicProblems],
  ])("is brought within the rules if it has %s", (_what, result, problemsOf) => {
    const given = answers.answerSchema(result);
    expect(problemsOf(given)).not.toEqual([]);
    const strict = strictSchema(given);
    expect([...openaiProblems(strict), ...anthropicProblems(strict)]).toEqual([]);
    expect(strict.properties.result.required).toEqual(Object.keys(result.shape));
  });
});
