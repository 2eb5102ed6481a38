import { newestOfEach } from "../model/checks.ts";
import type { CheckRun, Status } from "../model/state.ts";
import { iso, isoOrNull } from "../model/world.ts";
import { actorNode } from "./actor.ts";
import { connection, type Paging } from "./connection.ts";
import { mustRead, type View } from "./view.ts";

type Filtered = Paging & { filterBy?: { appId?: number; checkName?: string; checkType?: "ALL" | "LATEST" } | null };

/** A commit's `status` and `checkSuites`. Each App has one suite on a commit. */
export function checkFields(view: View, sha: string) {
  return {
    status() {
      mustRead(view, "statuses");
      const contexts = newestOfEach(view.repo.statuses.filter((it) => it.sha === sha)).map(contextNode);
      const context = ({ name }: { name: string }) => contexts.find((it) => it.context === name) ?? null;
      return contexts.length > 0 ? { contexts, context } : null;
    },
    checkSuites(args: Filtered) {
      mustRead(view, "checks");
      const runs = view.repo.checkRuns.filter((run) => run.sha === sha);
      const apps = new Set(matching(runs, args).map(({ app }) => app));
      return connection(args, [...apps], (app) => ({
        app: { slug: app.slug, name: app.slug, databaseId: app.id },
        checkRuns(inner: Filtered) {
          const all = matching(runs, inner).filter((run) => run.app === app);
          return connection(inner, inner.filterBy?.checkType === "ALL" ? all : newestOfEach(all).reverse(), runNode);
        },
      }));
    },
  };
}

function matching(runs: CheckRun[], { filterBy }: Filtered): CheckRun[] {
  const { appId, checkName, checkType: _, ...others } = filterBy ?? {};
  if (Object.keys(others).length > 0) throw new Error(`filterBy ${Object.keys(others)} is not implemented`);
  return runs.filter(({ app, name }) => (!appId || app.id === appId) && (!checkName || name === checkName));
}

function contextNode({ name, state, description, targetUrl, creator, at }: Status) {
  const shown = { description, targetUrl, createdAt: iso(at), creator: actorNode(creator) };
  return { context: name, state: state.toUpperCase(), ...shown };
}

function runNode({ id, name, status, conclusion, title, summary, text, externalId, detailsUrl, ...run }: CheckRun) {
  return {
    databaseId: id,
    name,
    status: status.toUpperCase(),
    conclusion: conclusion?.toUpperCase() ?? null,
    title,
    summary,
    text,
    externalId,
    detailsUrl,
    startedAt: iso(run.startedAt),
    completedAt: isoOrNull(run.completedAt),
  };
}
