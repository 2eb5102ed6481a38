import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { code, startLoop, testOf, textOf } from "../label-flow/loop.ts";
import { WORKFLOW } from "../pull-flow/verify-support.ts";
import { scratch } from "../support/scratch.ts";

const { github, setUp } = await startLoop();

test("a fork's tests run in the sandbox, and leave nothing on the machine", async () => {
  const left = join(scratch().root, "left");
  const { repo, play, label } = setUp([], { files: WORKFLOW, run: { sandbox: "auto" } });
  const files = { "src/a.sh": code("a"), "test/a.test.sh": `touch ${left}\n${testOf("a")}` };
  const pr = repo.openPull("olga", files, { fork: true });
  github.advance(5);
  const { results, log } = await play("swarm-verify", label(pr, "bob", "swarm:verify"));
  expect(results, log).toEqual({ authorise: "success", run: "success", publish: "success" });
  expect(textOf(pr.comments().at(-1).body)).toContain("Verify: proven");
  expect(existsSync(left)).toBe(false);
}, 240_000);
