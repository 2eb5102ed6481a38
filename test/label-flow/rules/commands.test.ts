import { expect, test } from "vitest";
import { cancellationReason, commandKindOf, pendingCommands, runKey } from "../../../src/label-flow/rules/commands.ts";

const DAY = 86_400;

/** Each event is `+label` or `-label`, then its second, then who acted if not a writer. Its key is its place. */
function threadOf(story: string, more = {}) {
  const events = story.split(", ").map((words, at) => {
    const [change, second, by = "writer"] = words.split(" ");
    const kind = change[0] === "+" ? "labeled" : "unlabeled";
    return { key: String(at), kind, label: change.slice(1), by, at: Number(second) * 1000 };
  });
  return { open: true, pull: null, events, ...more };
}

test.each([
  ["swarm", "start", undefined],
  ["Swarm : Full", "start", undefined],
  ["swarm:continue", "continue", undefined],
  ["swarm:review", undefined, "review"],
  ["SWARM:FIX", undefined, "fix"],
  ["swarm:vouch", undefined, undefined],
  ["swarming", undefined, undefined],
])("%s asks for %s on an issue and %s on a pull request", (label, onIssue, onPull) => {
  expect([commandKindOf(label, false), commandKindOf(label, true)]).toEqual([onIssue, onPull]);
});

test.each([
  ["two labels together are one run", "+swarm 0, +swarm:full 60", ["start 0"]],
  ["a later label is a new run", "+swarm 0, +swarm:full 61", ["start 1"]],
  ["setting it again starts afresh, however soon", "+swarm 0, -swarm 1, +swarm 2", ["start 2"]],
  ["a removed label asks nothing", "+swarm 0, -swarm 1", []],
  ["a stranger's label asks nothing", "+swarm 0 stranger", []],
  ["nor does it when a writer had set the same label before", "+swarm 0, -swarm 1, +swarm 2 stranger", []],
  ["nor does it displace a writer's run", "+swarm 0, +swarm:full 100 stranger", ["start 0"]],
  ["continuing belongs to the run, even a cancelled one", "+swarm 0, -swarm 5, +swarm:continue 9", ["continue 0"]],
  ["an old label is not acted on, but its run can go on", `+swarm ${-4 * DAY}, +swarm:continue 9`, ["continue 0"]],
])("%s", (_name, story, expected) => {
  const { commands } = pendingCommands(threadOf(story), (login) => login === "writer", 200_000);
  expect(commands.map((command) => `${command.kind} ${runKey(command)}`)).toEqual(expected);
});

test("a closed issue asks nothing", () => {
  expect(pendingCommands(threadOf("+swarm 0", { open: false }), () => true, 0).commands).toEqual([]);
});

test.each([
  ["+swarm 0, -swarm 1", "0", {}, "The start label was removed."],
  ["+swarm 0, -swarm 1, +swarm 2", "0", {}, "The start label was removed."],
  ["+swarm 0, -swarm 1, +swarm 2", "2", {}, undefined],
  ["+swarm 0, +swarm:full 1, -swarm 2", "0", {}, undefined],
  ["+swarm 0, -swarm 1, +swarm:continue 2, -swarm:continue 3", "2", {}, undefined],
  ["+swarm 0", "0", { open: false }, "The issue was closed."],
  ["+swarm:full 0, +swarm:fix 1, -swarm:fix 2, -swarm:full 3", "1", { pull: {} }, undefined],
  ["+swarm:fix 0", "0", { pull: {}, open: false }, "The pull request was closed."],
])("after %s, work from event %s with %j ends for the reason %s", (story, key, more, reason) => {
  expect(cancellationReason(threadOf(story, more), key)).toBe(reason);
});
