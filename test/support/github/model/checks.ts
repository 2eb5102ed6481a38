import { botLogin } from "./apps.ts";
import type { CheckRun, RepoState, Status } from "./state.ts";

export type CheckResult = {
  kind: "check_run" | "status";
  state: "pending" | "success" | "failure" | "neutral" | "skipped";
  title: string;
  summary: string;
  by: string;
};

const WORST_FIRST = ["failure", "pending", "skipped", "neutral", "success"];

/** The newest of each name, newest first. */
export function newestOfEach<T extends { name: string }>(oldestFirst: T[]): T[] {
  const newest = new Map(oldestFirst.map((item) => [item.name, item]));
  return oldestFirst.filter((item) => newest.get(item.name) === item).reverse();
}

/** What a rule that requires `name` sees. A check run and a status that share it must both pass. */
export function decidingResult(repo: RepoState, sha: string, name: string): CheckResult | undefined {
  return [repo.checkRuns, repo.statuses]
    .flatMap((all) => all.findLast((item) => item.sha === sha && item.name === name) ?? [])
    .map(resultOf)
    .sort((a, b) => WORST_FIRST.indexOf(a.state) - WORST_FIRST.indexOf(b.state))[0];
}

export function resultOf(item: CheckRun | Status): CheckResult {
  if ("creator" in item) {
    const state = item.state === "error" ? "failure" : item.state;
    return { kind: "status", state, title: item.description ?? "", summary: "", by: item.creator.login };
  }
  const { conclusion } = item;
  const passing = conclusion === "success" || conclusion === "neutral" || conclusion === "skipped";
  const state = passing ? conclusion : conclusion ? "failure" : "pending";
  return { kind: "check_run", state, title: item.title ?? "", summary: item.summary ?? "", by: botLogin(item.app) };
}
