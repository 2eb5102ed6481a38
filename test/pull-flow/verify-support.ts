import { connect } from "../../src/github/connect.ts";
import { Repo } from "../../src/github/repo.ts";
import { authoriseVerify } from "../../src/pull-flow/verify/authorise.ts";
import { publishVerify } from "../../src/pull-flow/verify/publish.ts";
import { resultOf } from "../../src/pull-flow/verify/record.ts";
import { NO_FINDINGS } from "../../src/run/rules/change-proof.ts";
import { workflow } from "../support/action-process.ts";

export const WORKFLOW = { ".github/workflows/swarm-verify.yml": JSON.stringify(workflow("swarm-verify")) };
export const CHANGE = { "src/a.js": "export const a = 1;\nexport const b = 2;\n" };

export const proofFor = ({ base, head }, more = {}) => ({
  version: 1,
  verdict: "proven",
  reason: "1 test fails without this change, and passes with it.",
  ...{ base, head, ...NO_FINDINGS, evidence: "tests", fail_to_pass: ["a is 1"] },
  ...{ untested: [{ file: "src/a.js", line: 2 }], undecided: [], tested: 1 },
  ...more,
});

/** The first and last job of the verify workflow, in this process, each with its own permissions. */
export function verifyJobs(github, repo) {
  const { jobs } = workflow("swarm-verify");
  const as = (job) => new Repo(connect(repo.actionsToken(jobs[job].permissions), github.url), repo.fullName);
  const authorise = (pr, isPush = false) => authoriseVerify(as("authorise"), pr.number, isPush);
  const label = (pr, who = "bob") => {
    pr.label(who, "swarm:verify");
    return authorise(pr);
  };
  const publish = (request, outputs = {}) => {
    const result = JSON.stringify(resultOf(proofFor(request)));
    return publishVerify(as("publish"), request, { result, problem: "", workflowRun: 7, settleMs: 0, ...outputs });
  };
  return { authorise, label, publish, verify: async (pr) => publish((await label(pr)).request) };
}
