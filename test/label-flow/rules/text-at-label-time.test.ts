import { expect, test } from "vitest";
import { commentsAtLabelTime, textAtLabelTime } from "../../../src/label-flow/rules/text-at-label-time.ts";

const event = { key: "k", kind: "labeled", label: "swarm", by: "alice", at: 10 };
const eventPayload = { label: "swarm", by: "alice", title: "Then", body: "" };

test.each([
  ["never edited", null, undefined, "Now"],
  ["edited before", 9, undefined, "Now"],
  ["edited in the label's own second", 10, undefined, undefined],
  ["edited after, with the label's event at hand", 11, eventPayload, "Then"],
  ["edited after, with somebody else's event", 11, { ...eventPayload, by: "tom" }, undefined],
  ["edited after, with another label's event", 11, { ...eventPayload, label: "swarm:full" }, undefined],
])("the text of an issue that was %s", (_name, editedAt, payload, title) => {
  expect(textAtLabelTime({ title: "Now", body: "", editedAt }, [event], payload)?.title).toBe(title);
});

test("commands and empty comments are left out, and over the size limit the latest are kept", () => {
  const bodies = ["a".repeat(60_000), "/swarm recheck", "<!-- -->", "b".repeat(60_000), "c"];
  const comments = bodies.map((body) => ({ by: "bob", body, at: 5, editedAt: null }));
  expect(commentsAtLabelTime(comments, () => true, 0, event).map((words) => words.slice(0, 6))).toEqual([
    "bob:\nb",
    "bob:\nc",
  ]);
});
