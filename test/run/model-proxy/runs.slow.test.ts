import { describe, expect, it } from "vitest";
import { HONEST_PAIR, honestTeam, project, recipe, writesCode, writesTest } from "../project.ts";
import { provider } from "./provider.ts";

/** A command that calls the model so many times, and takes no notice of a refusal. Each call uses 120 tokens. */
const callsModel = (times, body = { model: "claude-sonnet-4-6" }) => `node -e '(async () => {
  const { ANTHROPIC_BASE_URL, ANTHROPIC_API_KEY } = process.env;
  const request = { method: "POST", headers: { "x-api-key": ANTHROPIC_API_KEY }, body: \`${JSON.stringify(body)}\` };
  for (let n = 0; n < ${times}; n++) await (await fetch(ANTHROPIC_BASE_URL + "/v1/messages", request)).text();
})()'`;
const withShell = (script, shell) =>
  script.map((entry) => ({ ...entry, usage: { tokens: 0 }, ...(entry.write && { shell }) }));
const RUN = ["--title", "Add a", "--yes", "--json", "--recipe"];

describe("a run behind the model proxy", () => {
  it.each([
    ["tokens", { max_total_tokens: 1200 }, "The run's budget of 1,200 tokens is spent."],
    ["dollars", { max_cost_usd: 0.0059 }, "The run's budget of $0.0059 is spent."],
  ])("stops within one request for each of three agents when its %s are spent", async (_, budget, reason) => {
    // No reply comes until all three agents have asked, so they are at work together.
    const held = [];
    const { env, requests } = await provider((response) => {
      held.push(response);
      if (requests.length < 3) return;
      for (const one of held.splice(0)) one.end('{"usage":{"input_tokens":100,"output_tokens":20}}');
    });
    const script = withShell(honestTeam("a", "b", "c"), callsModel(1000));
    const { cli } = project(script, { run: { command_uses_proxy: true, budget, max_concurrency: 3 } });
    const { json } = await cli([...RUN, "team"], { variables: env });
    expect(json).toMatchObject({ status: "budget_exhausted", reason: expect.stringContaining(reason) });
    // Ten requests use the budget up, and the other two agents may each have one under way.
    expect([10, 11, 12]).toContain(requests.length);
    expect(json.usage.tokens).toBeGreaterThanOrEqual(1200);
  });

  it("stops at a role's own budget, and a resume grants it again", async () => {
    const { env, requests } = await provider();
    const budget = { per_role: { coder: { max_tokens: 300 } } };
    const files = recipe("tight", { coder: { persona: "implementer", policy: "writer" } }, { budget });
    const script = [{ ...writesTest("a"), usage: { tokens: 0 } }, ...withShell([writesCode("a")], callsModel(1000))];
    const { cli } = project(script, { files, run: { command_uses_proxy: true } });
    const { json, stderr } = await cli([...RUN, "tight"], { variables: env });
    expect(json?.reason, stderr).toContain("The coder's budget of 300 tokens is spent.");
    expect([json.usage.roles.coder, requests.length]).toEqual([{ tokens: 360, cost_usd: 0.0018 }, 3]);
    const resumed = await cli(["--resume", json.run_id, "--json"], { variables: env });
    expect([resumed.json.usage.tokens, requests.length]).toEqual([720, 6]);
  });

  it("counts each request once, and names an unpriced model and a refused request", async () => {
    const { env } = await provider();
    const shell = `${callsModel(2, { model: "house-model" })}; ${callsModel(1, { tools: [{ type: "web_search_1" }] })}`;
    const script = withShell([...HONEST_PAIR, { when: {} }], shell);
    const { cli } = project(script, { run: { command_uses_proxy: true } });
    const { json } = await cli([...RUN, "pair"], { variables: env });
    expect(json).toMatchObject({
      status: "completed",
      usage: { tokens: 480, cost_usd: 0 },
      unpriced_models: ["house-model"],
    });
    const { stdout } = await cli(["--resume", json.run_id], { variables: env });
    expect(stdout).toContain("these models are unpriced: `house-model`.");
    expect(stdout).toMatch(/refused a request of the \w+, which had a tool that runs at the provider/);
  });
});
