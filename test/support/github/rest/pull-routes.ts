import type { Reply } from "../http/exchange.ts";
import { fileJson } from "../json/commit.ts";
import { pullJson, simplePullJson } from "../json/pull.ts";
import { inlineCommentJson, reviewJson, suggestionJson } from "../json/review.ts";
import { isOpen, pullFiles, pullNumbered, pullsOf } from "../model/pulls.ts";
import { found } from "../model/refusal.ts";
import { listPage, PAGED } from "./paging.ts";
import { ok, type RepoCall, type Route, repoRoute } from "./route.ts";

const MAX_PULL_FILES = 3000;
const needs = "pull_requests";

export const pullOf = ({ repo, param }: RepoCall) => found(pullNumbered(repo, Number(param("pull_number"))));

export const pullRoutes: Route[] = [
  repoRoute("GET /pulls", { needs, query: [...PAGED, "state", "head", "base", "sort", "direction"] }, listPulls),
  repoRoute("GET /pulls/{pull_number}", { needs }, (call) => ok(pullJson(pullOf(call)))),
  repoRoute("GET /pulls/{pull_number}/files", { needs, query: PAGED }, (call) =>
    listPage(call, pullFiles(pullOf(call)).slice(0, MAX_PULL_FILES), (file) => fileJson(call.repo, file)),
  ),
  repoRoute("GET /pulls/{pull_number}/comments", { needs, query: PAGED }, (call) => {
    const pull = pullOf(call);
    const all = [
      ...pull.suggestions.map((suggestion) => suggestionJson(pull, suggestion)),
      ...pull.threads.flatMap((thread) => thread.comments.map((it) => inlineCommentJson(pull, thread, it))),
    ];
    return listPage(
      call,
      all.sort((a, b) => a.id - b.id),
      (json) => json,
    );
  }),
  repoRoute("GET /pulls/{pull_number}/reviews", { needs, query: PAGED }, (call) => {
    const pull = pullOf(call);
    return listPage(call, pull.reviews, (review) => reviewJson(pull, review));
  }),
];

function listPulls(call: RepoCall): Reply {
  const { state = "open", head, base, sort = "created", direction = sort === "created" ? "desc" : "asc" } = call.query;
  if (sort !== "created" && sort !== "updated") throw new Error(`sorting by ${sort} is not implemented`);
  const pulls = pullsOf(call.repo)
    .filter((pull) => state === "all" || isOpen(pull) === (state === "open"))
    // GitHub ignores a head that names no owner.
    .filter((pull) => !head?.includes(":") || head === `${pull.remote.owner.login}:${pull.branch}`)
    .filter((pull) => !base || pull.base === base)
    .sort((a, b) => a[`${sort}At`] - b[`${sort}At`]);
  return listPage(call, direction === "desc" ? pulls.reverse() : pulls, simplePullJson);
}
