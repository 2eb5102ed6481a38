// An agent of the Agent Client Protocol that follows the script in its argument. It writes JSON-RPC by hand, so that a
// mistake in the use of the SDK cannot cancel out. It logs each message that it gets to `received.jsonl` in its folder.
//
// `replies` overrides the result of a method. `turns` has a list of steps for each prompt.
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

const { turns = [], replies = {}, ignoresCancel = false } = JSON.parse(process.argv[2]);
const sessionId = "one";
const results = { initialize: { protocolVersion: 1 }, "session/new": { sessionId }, ...replies };

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const update = (update) => send({ method: "session/update", params: { sessionId, update } });
const say = (text) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
const options = ["allow_always", "allow_once", "reject_always", "reject_once"].map((kind) => ({
  kind,
  optionId: kind,
  name: kind,
}));
let resume = () => {};
const wait = () => new Promise((resolve) => (resume = resolve));

async function play(steps) {
  for (const step of steps) {
    if (step.say) say(step.say);
    if (step.update) update(step.update);
    if (step.print) console.log(step.print);
    if (step.showEnv) for (const letter of JSON.stringify({ status: "success", env: process.env })) say(letter);
    if (step.ask) {
      send({
        id: "ask",
        method: step.method ?? "session/request_permission",
        params: { sessionId, toolCall: step.ask, options },
      });
      await wait();
    }
    if (step.hang) await wait();
    if (step.exit) {
      console.error("Out of memory");
      process.exit(step.exit);
    }
    if (step.error) return { error: step.error };
    if (step.stopReason) return { result: { stopReason: step.stopReason } };
  }
  return { result: { stopReason: "end_turn" } };
}

// Like the real ones, it does not exit by itself.
setInterval(() => {}, 1000);
createInterface(process.stdin).on("line", async (line) => {
  appendFileSync("received.jsonl", `${line}\n`);
  const { id, method } = JSON.parse(line);
  if (method === "session/prompt") send({ id, ...(await play(turns.shift() ?? [])) });
  else if (id === "ask" || (method === "session/cancel" && !ignoresCancel)) resume();
  else if (method && id !== undefined) send({ id, result: results[method] ?? {} });
});
