import { describe, expect, it } from "vitest";
import { mergeGroupVerdict, sharedHeadVerdict } from "../../src/gate/combine-verdicts.ts";
import { verdict } from "../../src/gate/verdict.ts";

const pull = (number, state) => ({
  number,
  verdict: verdict(state, `title ${number}`, {
    notes: [`note ${number}`],
    next: state === "success" ? [] : [`step ${number}`],
    approvals: [{ by: `reviewer${number}`, counted: true, reason: "approved" }],
  }),
});

describe("pull requests that share a head", () => {
  it("leave one that is alone as it is", () => {
    expect(sharedHeadVerdict(pull(1, "pending"), [])).toEqual(pull(1, "pending").verdict);
  });

  it.each(["pending", "failure"])("are %s if one is, and name it", (state) => {
    expect(sharedHeadVerdict(pull(1, "success"), [pull(2, state)])).toEqual({
      ...pull(2, state).verdict,
      title: "Pull request 2, which has this head: title 2",
      notes: ["Pull requests 1, 2 share this commit and its check. These details are for 2.", "note 2"],
      next: ["step 2", "Or close pull request 2."],
    });
  });

  it.each(["success", "pending"])("get the same %s whichever of them is asked about", (state) => {
    const [a, b, c] = [9, 10, 11].map((number) => pull(number, state));
    expect(sharedHeadVerdict(c, [a, b])).toEqual(sharedHeadVerdict(a, [c, b]));
    expect(sharedHeadVerdict(b, [c, a])).toMatchObject({ state, title: expect.stringMatching(/title 9$/) });
  });

  it("have nothing left to do when all pass", () => {
    expect(sharedHeadVerdict(pull(1, "success"), [pull(2, "success")]).next).toEqual([]);
  });
});

describe("a merge group", () => {
  it("passes if all its pull requests do", () => {
    expect(mergeGroupVerdict([pull(1, "success"), pull(2, "success")]).state).toBe("success");
  });

  it.each(["pending", "failure"])("fails, rather than waits, for one ahead that is %s", (state) => {
    expect(mergeGroupVerdict([pull(1, "success"), pull(2, state), pull(3, "success")])).toMatchObject({
      state: "failure",
      title: "Pull request 2: title 2",
      next: ["step 2"],
    });
  });
});
