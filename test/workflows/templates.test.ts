import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { CODEOWNERS_PATHS, CONFIG_PATHS } from "../../src/config/config.ts";
import { workflowsOf } from "../../src/setup/install-mode.ts";
import { workflowFor } from "../../src/setup/workflows.ts";
import { workflow } from "../support/action-process.ts";

const read = (path: string) => parse(readFileSync(new URL(`../../${path}`, import.meta.url), "utf8"));
const [signal, sweep, gate, hardened] = ["swarm-signal", "swarm-sweep", "swarm-gate", "swarm-gate-app"].map(workflow);

test("this project's own workflows are the templates, with the Action taken from its default branch", () => {
  expect(read(".github/workflows/swarm-signal.yml")).toEqual(signal);
  expect(read(".github/workflows/swarm-sweep.yml")).toEqual(sweep);
  const checkout = {
    uses: expect.stringMatching(/^actions\/checkout@[0-9a-f]{40}$/),
    with: { ref: "${{ github.event.repository.default_branch }}", "persist-credentials": false },
  };
  const steps = [checkout, { ...gate.jobs.judge.steps[0], uses: "./" }];
  expect(read(".github/workflows/swarm-gate.yml")).toEqual({ ...gate, jobs: { judge: { ...gate.jobs.judge, steps } } });
});

test("the hardened template differs only in its credentials, and gives GITHUB_TOKEN no rights", () => {
  const { permissions: _, ...job } = gate.jobs.judge;
  const judge = { ...job, environment: { name: "swarmgate", deployment: false }, steps: expect.any(Array) };
  expect(hardened).toEqual({ ...gate, permissions: {}, jobs: { judge } });
});

test("the gate wakes on the signal and on new rules, and never on a pull request's own events", () => {
  expect(Object.keys(gate.on)).toEqual(["workflow_run", "issue_comment", "push", "workflow_dispatch"]);
  expect(gate.on.workflow_run.workflows).toEqual([signal.name, sweep.name]);
  expect([Object.keys(sweep.on), sweep.permissions]).toEqual([["schedule"], {}]);
  expect(gate.on.push.paths.toSorted()).toEqual([...CONFIG_PATHS, ...CODEOWNERS_PATHS].toSorted());
  expect([signal.permissions, signal.jobs.signal.permissions]).toEqual([{}, undefined]);
});

test("the templates run nothing but the Action, with inputs that it declares", () => {
  for (const { jobs } of [gate, hardened]) {
    expect(jobs.judge.steps).toEqual([{ uses: expect.stringContaining("/swarmgate@"), with: expect.any(Object) }]);
    expect(Object.keys(read("action.yml").inputs)).toEqual(
      expect.arrayContaining(Object.keys(jobs.judge.steps[0].with)),
    );
  }
});

test.each(["token", "app", "server"])("with --check %s, no job leaves a deployment record", (check) => {
  const mode = { check, agents: true, verify: true, uses: "acme/swarmgate@v1" };
  const shipped = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
  const jobs = workflowsOf(mode).flatMap((kind) => Object.values(workflowFor(kind, mode, shipped).toJS().jobs));
  expect(new Set(jobs.flatMap(({ environment }) => environment ?? []).map(({ deployment }) => deployment))).toEqual(
    new Set([false]),
  );
});
