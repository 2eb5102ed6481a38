import { commitsBetween } from "../git/commits.ts";
import { threeDotDiff } from "../git/diff.ts";
import type { Reply } from "../http/exchange.ts";
import { pullJson, simplePullJson } from "../json/pull.ts";
import { inlineCommentJson, reviewJson } from "../json/review.ts";
import { userJson } from "../json/user.ts";
import { canPush, requirePermission } from "../model/access.ts";
import { ACTIONS_APP } from "../model/apps.ts";
import { checked } from "../model/comments.ts";
import { isOpen, pullsOf } from "../model/pulls.ts";
import { found, Refusal } from "../model/refusal.ts";
import { settingsOf } from "../model/settings.ts";
import {
  type ReviewText,
  replyInThread,
  requestedReviewers,
  setReviewRequest,
  submitReview,
} from "../story/reviews.ts";
import { editThread, openPull } from "../story/threads.ts";
import { pullOf } from "./pull-routes.ts";
import { ok, type RepoCall, type Route, repoRoute, signedIn } from "./route.ts";

const needs = "pull_requests";
const MAX_TITLE = 256;
const STATES = { APPROVE: "APPROVED", REQUEST_CHANGES: "CHANGES_REQUESTED", COMMENT: "COMMENTED" } as const;

export const pullWriteRoutes: Route[] = [
  repoRoute("POST /pulls", { needs }, create),
  repoRoute("PATCH /pulls/{pull_number}", { needs }, (call) => {
    const { title, body, ...others } = call.body as { title?: string; body?: string };
    if (Object.keys(others).length > 0) throw new Error(`changing ${Object.keys(others)} is not implemented`);
    const pull = pullOf(call);
    const text = {
      title: title === pull.title ? undefined : title && checkedTitle(title),
      body: body && checked(body),
    };
    editThread(pull, signedIn(call.token).account, text);
    return ok(pullJson(pull));
  }),
  repoRoute("POST /pulls/{pull_number}/reviews", { needs }, review),
  repoRoute("POST /pulls/{pull_number}/requested_reviewers", { needs }, requestReviews),
  repoRoute("POST /pulls/{pull_number}/comments/{comment_id}/replies", { needs }, (call) => {
    const pull = pullOf(call);
    // Only a thread's first comment can be replied to.
    const thread = found(pull.threads.find(({ comments }) => comments[0]?.id === Number(call.param("comment_id"))));
    const reply = replyInThread(pull, thread, signedIn(call.token).account, checked(String(call.body.body)));
    return { status: 201, body: inlineCommentJson(pull, thread, reply) };
  }),
];

function checkedTitle(title: string): string {
  if (title.trim() === "" || [...title].length > MAX_TITLE) {
    throw new Refusal(422, `Validation Failed: title must have 1 to ${MAX_TITLE} characters`);
  }
  return title;
}

function requireSetting({ repo, token }: RepoCall, status: number): void {
  if (token?.app !== ACTIONS_APP || settingsOf(repo).mayOpenPulls) return;
  throw new Refusal(status, "GitHub Actions is not permitted to create or approve pull requests.");
}

function create(call: RepoCall): Reply {
  const { repo, token } = call;
  const { title = "", body = "", head = "", base = "" } = call.body as Record<string, string>;
  requirePermission(token, repo, "contents", "read");
  requireSetting(call, 403);
  const branch = head.replace(`${repo.owner.login}:`, "");
  const [from, to] = [base, branch].map((name) => repo.branches.get(name));
  if (!from || !to) throw new Refusal(422, `Validation Failed: ${from ? "head" : "base"} is invalid`);
  if (pullsOf(repo).some((it) => isOpen(it) && it.remote === repo && it.branch === branch && it.base === base)) {
    throw new Refusal(422, `Validation Failed: A pull request already exists for ${repo.owner.login}:${branch}.`);
  }
  if (commitsBetween(repo.git, from, to).length === 0) {
    throw new Refusal(422, `Validation Failed: No commits between ${base} and ${branch}`);
  }
  const text = { title: checkedTitle(title), body: body && checked(body), draft: call.body.draft === true };
  return {
    status: 201,
    body: pullJson(openPull(repo, signedIn(token).account, { remote: repo, branch, base, ...text })),
  };
}

function requestReviews(call: RepoCall): Reply {
  const pull = pullOf(call);
  const { reviewers = [], team_reviewers = [] } = call.body as Record<string, string[]>;
  if (team_reviewers.length > 0) throw new Error("asking a team for a review is not implemented");
  const accounts = reviewers.map((login) => call.repo.world.accounts.named(login));
  if (accounts.includes(pull.author)) throw new Refusal(422, "Review cannot be requested from pull request author.");
  if (!accounts.every((account) => canPush(call.repo, account))) {
    throw new Refusal(422, "Reviews may only be requested from collaborators.");
  }
  for (const account of accounts) setReviewRequest(pull, signedIn(call.token).account, account, true);
  return {
    status: 201,
    body: { ...simplePullJson(pull), requested_reviewers: requestedReviewers(pull).map(userJson) },
  };
}

function review(call: RepoCall): Reply {
  const pull = pullOf(call);
  const { account } = signedIn(call.token);
  const asked = call.body as ReviewText & { event?: keyof typeof STATES; commit_id?: string };
  const { event, body = "", comments = [], commit_id: commit = pull.head } = asked;
  if (!event) throw new Error("pending reviews are not implemented");
  if (event === "APPROVE") requireSetting(call, 422);
  if (event !== "COMMENT" && account === pull.author) throw new Refusal(422, "Can not review your own pull request");
  if (call.repo.git.find(commit)?.type !== "commit")
    throw new Refusal(422, "The commit is not part of the pull request");
  if (event !== "APPROVE") checked(body);
  const files = threeDotDiff(call.repo.git, pull.baseSha, commit);
  for (const comment of comments) {
    if (!comment.line || ("side" in comment && comment.side !== "RIGHT"))
      throw new Error("this anchor is not implemented");
    const file = files.find(({ filename }) => filename === comment.path);
    if (!file) throw new Refusal(422, "Unprocessable Entity: Path could not be resolved");
    const hunks = [...(file.patch ?? "").matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))? @@/gm)];
    if (!hunks.some(([, start, count = 1]) => comment.line >= +start && comment.line < +start + +count)) {
      throw new Refusal(422, "Unprocessable Entity: Line could not be resolved");
    }
    checked(comment.body);
  }
  return ok(reviewJson(pull, submitReview(pull, account, STATES[event], { commit, body, comments })));
}
