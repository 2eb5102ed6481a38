import { createServer } from "node:http";
import { describe, expect, it } from "vitest";
import { REFUSALS } from "../../../src/run/model-proxy/apis/model-api.ts";
import { routesFor } from "../../../src/run/model-proxy/routes.ts";
import { freePort } from "../../support/loopback.ts";
import { GEMINI_PATH, KEYS, listen, provider, proxyFor } from "./provider.ts";

describe("the key", () => {
  it.each([
    ["anthropic", "/v1/messages?beta=true", { "x-api-key": KEYS.ANTHROPIC_API_KEY }],
    ["responses", "/v1/responses", { authorization: `Bearer ${KEYS.OPENAI_API_KEY}` }],
    ["chat", "/v1/chat/completions", { authorization: `Bearer ${KEYS.OPENAI_API_KEY}` }],
    ["gemini", GEMINI_PATH, { "x-goog-api-key": KEYS.GEMINI_API_KEY }],
  ])("takes the placeholder's place for %s", async (api, url, headers) => {
    const { env, requests } = await provider();
    expect((await (await proxyFor(env)).call(api)).status).toBe(200);
    expect(requests).toMatchObject([{ url, headers }]);
    expect(JSON.stringify(requests)).not.toContain("placeholder");
  });

  it("may be a subscription's token, pasted with a line break", async () => {
    const { url, requests } = await provider();
    const { call, env } = await proxyFor({ ANTHROPIC_BASE_URL: url, CLAUDE_CODE_OAUTH_TOKEN: "dummy-token\n" });
    const headers = {
      "x-api-key": "",
      authorization: `Bearer ${env.CLAUDE_CODE_OAUTH_TOKEN}`,
      "anthropic-beta": "oauth",
    };
    await call("anthropic", {}, { headers });
    expect(requests[0].headers).toMatchObject({ authorization: "Bearer dummy-token", "anthropic-beta": "oauth" });
    expect(env).not.toHaveProperty("ANTHROPIC_API_KEY");
  });

  it("may be absent, for a local server", async () => {
    const { url, requests } = await provider();
    await (await proxyFor({ OPENAI_BASE_URL: url })).call("chat");
    expect([requests[0].url, requests[0].headers.authorization]).toEqual(["/chat/completions", undefined]);
  });

  it("goes to the user's gateway with the user's headers, and with none that the agent made up", async () => {
    const { url, env, requests } = await provider();
    const ANTHROPIC_CUSTOM_HEADERS = "X-Team: blue\r\nX-Gateway-Key: dummy-gateway-key\n";
    const agent = await proxyFor({ ...env, ANTHROPIC_BASE_URL: `${url}/team/?v=1`, ANTHROPIC_CUSTOM_HEADERS });
    await agent.call("anthropic", {}, { path: "/v1/messages?to=b", headers: { "x-team": "red", "x-route": "b" } });
    expect(requests).toMatchObject([
      { url: "/team/v1/messages?v=1", headers: { "x-team": "blue", "x-gateway-key": "dummy-gateway-key" } },
    ]);
    expect(requests[0].headers).not.toHaveProperty("x-route");
    expect(JSON.stringify(agent.env)).not.toMatch(/dummy|team/);
  });

  it("is in no variable, and nor is another provider's", async () => {
    const { env } = await provider();
    const others = { AWS_SECRET_ACCESS_KEY: "dummy-aws-key", GROQ_API_KEY: "dummy", AWS_CONFIG_FILE: "/dummy" };
    const kept = { ANTHROPIC_MODEL: "sonnet", DATABASE_URL: "postgres://db" };
    const agent = await proxyFor({ ...env, ...others, ...kept, COPY: `k=${KEYS.OPENAI_API_KEY}`, no_proxy: "corp" });
    expect(JSON.stringify(agent.env)).not.toContain("dummy");
    expect(agent.env).toMatchObject({ ...kept, NO_PROXY: "corp,127.0.0.1", no_proxy: "corp,127.0.0.1" });
  });

  it("is hidden in an error that quotes it, which otherwise passes as it is", async () => {
    const { env } = await provider((response, { headers }) =>
      response.writeHead(401, { "retry-after": "7", "x-sent": headers["x-api-key"] }).end(`No ${headers["x-api-key"]}`),
    );
    const { call, charges } = await proxyFor(env);
    const reply = await call("anthropic");
    expect([reply.status, await reply.text(), charges]).toEqual([401, "No [redacted]", []]);
    expect(Object.fromEntries(reply.headers)).toMatchObject({ "retry-after": "7", "x-sent": "[redacted]" });
  });

  it("does not follow a redirect", async () => {
    const other = await provider();
    const { env } = await provider((response) => response.writeHead(307, { location: other.url }).end());
    const reply = await (await proxyFor(env)).call("anthropic");
    expect([reply.status, reply.headers.get("location"), other.requests]).toEqual([502, null, []]);
    expect(await reply.text()).toContain("Set ANTHROPIC_BASE_URL to the final address");
  });

  it.each([
    [{ OPENAI_BASE_URL: "gateway.example:4000" }, /OPENAI_BASE_URL is not a URL/],
    [{ OPENAI_API_KEY: "dummy\nkey" }, /OPENAI_API_KEY holds a line break/],
    [{ OPENAI_API_KEY: "dummy", OPENAI_CUSTOM_HEADERS: "a=b" }, /OPENAI_CUSTOM_HEADERS has an entry/],
  ])("is not used with %j", (env, message) => {
    expect(() => routesFor(["openai"], env)).toThrow(message);
  });
});

const LINK = "https://files.example/a.png";
const INLINE = "data:image/png;base64,AAAA";
const says = (...content) => [{ role: "user", content }];
const contents = (...parts) => ({ contents: [{ parts }] });

describe("a request", () => {
  it.each([
    ["path", "anthropic", {}, { path: "/v1/messages/batches" }],
    ["path", "anthropic", {}, { path: "/v1/messages", method: "PUT" }],
    ["path", "responses", {}, { path: "/v1/files" }],
    ["path", "gemini", {}, { path: "/v1beta/models/..%2Ffiles:generateContent" }],
    ["key", "anthropic", {}, { headers: { "x-api-key": "" } }],
    ["key", "anthropic", {}, { headers: { "x-api-key": "another-key" } }],
    ["key", "anthropic", {}, { headers: { authorization: "Bearer another-key" } }],
    ["key", "anthropic", {}, { path: "/v1/responses" }],
    ["key", "gemini", {}, { path: `${GEMINI_PATH}&key=another-key` }],
    ["key", "chat", { api_base: LINK }],
    ["body", "anthropic", "{broken"],
    ["body", "anthropic", "[]"],
    ["tool", "anthropic", { tools: [{ type: "web_fetch_20250910", name: "web_fetch" }] }],
    ["tool", "anthropic", { tools: [{ type: "code_execution_20250825" }] }],
    ["tool", "anthropic", { mcp_servers: [{ type: "url", url: LINK }] }],
    ["tool", "responses", { tools: [{ type: "web_search" }] }],
    ["tool", "responses", { tools: [{ type: "shell", environment: { type: "container_auto" } }] }],
    ["tool", "responses", { tools: [{ type: "namespace", tools: [{ type: "mcp", server_url: LINK }] }] }],
    ["tool", "responses", { input: [{ type: "tool_search_output", tools: [{ type: "mcp" }] }] }],
    ["tool", "responses", { prompt: { id: "pmpt_1" } }],
    ["tool", "chat", { web_search_options: {} }],
    ["tool", "chat", { model: "gpt-4o-search-preview" }],
    ["tool", "gemini", { tools: [{ functionDeclarations: [] }, { urlContext: {} }] }],
    ["tool", "gemini", { tools: { google_search: {} } }],
    ["url", "anthropic", { messages: says({ type: "document", source: { type: "url", url: LINK } }) }],
    [
      "url",
      "anthropic",
      { messages: says({ type: "tool_result", content: [{ source: { type: "url", url: LINK } }] }) },
    ],
    ["url", "responses", { input: says({ type: "input_image", image_url: LINK }) }],
    ["url", "responses", { input: [{ type: "function_call_output", output: [{ file_url: LINK }] }] }],
    ["url", "chat", { messages: says({ type: "image_url", image_url: { url: LINK } }) }],
    ["url", "chat", { messages: says({ type: "file", file: { file_data: LINK } }) }],
    ["url", "gemini", contents({ fileData: { fileUri: LINK } })],
    ["url", "gemini", { system_instruction: { parts: { file_data: { file_uri: LINK } } } }],
    ["unmetered", "responses", { background: true }],
    ["unmetered", "anthropic", { context_management: { edits: [{ type: "compact_20260112" }] } }],
  ])("is refused for its %s: %s %j %j", async (refusal, api, body, options = undefined) => {
    const { env, requests } = await provider();
    const { call, refusals } = await proxyFor(env);
    const reply = await call(api, body, options);
    expect([reply.status, requests, refusals]).toEqual([400, [], [REFUSALS[refusal]]]);
    expect((await reply.json()).error.message).toContain(REFUSALS[refusal]);
  });

  const schema = { properties: { image_url: { type: "string" }, tools: { type: "array" } } };
  it.each([
    ["anthropic", { tools: [{ name: "WebFetch", input_schema: schema }, { type: "bash_20250124" }], mcp_servers: [] }],
    ["anthropic", { messages: says({ type: "tool_use", input: { source: { type: "url" } } }, { text: LINK }) }],
    ["anthropic", { messages: says({ type: "image", source: { type: "base64", data: "AAAA" } }) }],
    ["responses", { tools: [{ type: "namespace", tools: [{ type: "function", parameters: schema }] }] }],
    ["responses", { input: says({ type: "input_image", image_url: INLINE, file_id: null }), background: false }],
    ["chat", { tools: [{ type: "function", function: { parameters: schema } }] }],
    ["chat", { messages: says({ type: "image_url", image_url: { url: INLINE } }) }],
    ["gemini", contents({ functionCall: { args: { fileData: LINK } } }, { inlineData: { data: "AAAA" } })],
  ])("passes unchanged: %s %j", async (api, body) => {
    const { env, requests } = await provider();
    expect((await (await proxyFor(env)).call(api, body)).status).toBe(200);
    expect(requests).toMatchObject([{ body }]);
  });

  it("is sent as it was checked, if it gives a field twice", async () => {
    const { env, requests } = await provider();
    await (await proxyFor(env)).call("responses", '{"tools":[{"type":"web_search"}],"tools":[]}');
    expect(requests[0].raw).toBe('{"tools":[]}');
  });

  it("is refused with the placeholder of another turn", async () => {
    const { env } = await provider();
    const [one, two] = [await proxyFor(env), await proxyFor(env)];
    expect((await two.call("anthropic", {}, { headers: { "x-api-key": one.env.ANTHROPIC_API_KEY } })).status).toBe(400);
  });

  it("is free if the provider cannot be reached", async () => {
    const { call, charges, proxy } = await proxyFor({
      ...KEYS,
      ANTHROPIC_BASE_URL: `http://127.0.0.1:${await freePort()}`,
    });
    expect([(await call("anthropic")).status, charges]).toEqual([502, []]);
    expect(proxy.connectionProblem).toMatch(/^Cannot connect to the model provider at 127.0.0.1:\d+: .*ECONNREFUSED/);
  });

  it("goes to a gateway through the outer proxy, but straight to one on loopback", async () => {
    const seen = [];
    const port = await listen(
      createServer(({ url, headers }, response) => {
        seen.push([url, atob(headers["proxy-authorization"].slice(6))]);
        response.end("{}");
      }),
    );
    const { env, requests } = await provider();
    const http_proxy = `http://alice:p%40ss@127.0.0.1:${port}`;
    const { call } = await proxyFor({ ...env, http_proxy, OPENAI_BASE_URL: "http://gateway.invalid:4000/v1" });
    await (await call("chat")).text();
    await call("anthropic");
    expect([seen, requests.length]).toEqual([[["http://gateway.invalid:4000/v1/chat/completions", "alice:p@ss"]], 1]);
  });
});
