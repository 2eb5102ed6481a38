import { gateNeeds } from "../gate/render.ts";
import type { CommentOptions } from "../plan/render/comment.ts";
import type { JudgedPull } from "./judge-pull.ts";

/** What a pull request's comment shows besides the plan: links, the gate's needs and a broken config. */
export function commentOptionsFor({ pullState, project: { config }, mergeBase, verdict }: JudgedPull): CommentOptions {
  const { repositoryUrl, pull } = pullState;
  return {
    problems: config.ok ? [] : config.problems,
    location: { repositoryUrl, head: pull.head, base: mergeBase ?? pull.baseTip },
    gate: gateNeeds(verdict),
  };
}
