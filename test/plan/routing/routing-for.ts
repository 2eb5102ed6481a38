import { builtinFiles } from "../../../src/builtin.ts";
import { configSchema } from "../../../src/config/schema.ts";
import { loadRoster } from "../../../src/plan/roster/roster.ts";
import { routeChange } from "../../../src/plan/routing/routing.ts";

/**
 * Routes a change. `files` maps paths to lines added, `signals` maps ids to their files, and `agents` maps custom
 * persona ids to their front matter. With no files, the change is an issue.
 */
export function routingFor(title, options = {}) {
  const { body = "", labels = [], files = {}, signals = {}, agents = {}, config = {}, recipe = "pair" } = options;
  const changed = Object.entries(files).map(([path, additions]) => ({
    path,
    status: "modified",
    additions,
    deletions: 0,
    hunks: [],
  }));
  const project = Object.entries(agents).map(([id, yaml]) => [`.github/agents/${id}.md`, `---\n${yaml}\n---`]);
  const raised = Object.entries(signals).map(([id, paths]) => ({ id, files: paths, reason: "" }));
  return routeChange({
    change: { kind: changed.length > 0 ? "diff" : "issue", title, body, labels, files: changed, truncated: false },
    assessment: { recipe, reasons: [], risk: { score: 0, level: "low", signals: raised } },
    roster: loadRoster(builtinFiles(), new Map(project)),
    config: configSchema.parse(config),
    outcomes: options.outcomes,
    now: options.now,
    documents: options.documents,
    firstCommit: options.firstCommit,
  });
}

export const candidate = (routing, id) => routing.score_export.candidates.find(({ agent_id }) => agent_id === id);
