import { defaultConfig, parseConfig } from "../../../src/config/config.ts";
import { assessRisk } from "../../../src/plan/risk/assess.ts";

const KINDS = { "+": "added", "-": "removed", " ": "context" };

/** A modified file, from lines written as in a diff. */
export function file(path, ...diff) {
  const lines = (diff.length > 0 ? diff : ["-old()", "+updated()"]).map((line, index) => ({
    kind: KINDS[line[0]],
    text: line.slice(1),
    number: index + 1,
  }));
  const count = (kind) => lines.filter((line) => line.kind === kind).length;
  return {
    path,
    status: "modified",
    additions: count("added"),
    deletions: count("removed"),
    hunks: [{ section: "", lines }],
  };
}

export function added(path, lines = 1) {
  return { ...file(path, ...Array.from({ length: lines }, (_, n) => `+step(${n})`)), status: "added" };
}

export function renamed(previousPath, path) {
  return { path, previousPath, status: "renamed", additions: 0, deletions: 0, hunks: [] };
}

export function unread(path) {
  return { path, status: "modified", additions: 0, deletions: 0, hunks: null };
}

export function change(files, rest = {}) {
  return { kind: "diff", title: "", body: "", labels: [], files, truncated: false, ...rest };
}

export function issue(title, body = "") {
  return change([], { kind: "issue", title, body });
}

export function assess(work, yaml?: string) {
  const config = yaml ? parseConfig(new Map([[".github/swarm.yml", yaml]])) : defaultConfig();
  return assessRisk(Array.isArray(work) ? change(work) : work, config);
}

export function signal(id, work) {
  return assess(work).risk.signals.find((raised) => raised.id === id);
}
