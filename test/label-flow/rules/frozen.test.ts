import { expect, test } from "vitest";
import { commentsAtLabelTime, textAtLabelTime } from "../../../src/label-flow/rules/text-at-label-time.ts";

const event = { key: "k", kind: "labeled", label: "swarm", by: "alice", at: 10 };
const witness = { label: "swarm", by: "alice", title: "Then", body: "" };

test.each([
  ["never edited", null, undefined, "Now"],
  ["edited before", 9, undefined, "Now"],
  ["edited in the label's own second", 10, undefined, undefined],
  ["edited after, with the label's event at hand", 11, witness, "Then"],
  ["edited after, with somebody else's event", 11, { ...witness, by: "tom" }, undefined],
  ["edited after, with another label's event", 11, { ...witness, label: "swarm:full" }, undefined],
])("the text of an issue that was %s", (_name, editedAt, seen, title) => {
  expect(textAtLabelTime({ title: "Now", body: "", editedAt }, [event], seen)?.title).toBe(title);
});

test("commands and empty comments are no words, and of too many words the latest are kept", () => {
  const bodies = ["a".repeat(60_000), "/swarm recheck", "<!-- -->", "b".repeat(60_000), "c"];
  const remarks = bodies.map((body) => ({ by: "bob", body, at: 5, editedAt: null }));
  expect(commentsAtLabelTime(remarks, () => true, 0, event).map((words) => words.slice(0, 6))).toEqual([
    "bob:\nb",
    "bob:\nc",
  ]);
});
