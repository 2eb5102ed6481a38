import { normalizeLabel, VERIFY_LABEL } from "../../config/labels.ts";
import { filesAt } from "../../github/files.ts";
import type { Repo } from "../../github/repo.ts";
import type { PullState } from "../../github/snapshot.ts";

const WORKFLOW = ".github/workflows/swarm-verify.yml";

/** For the plan comment, if the label is set and no workflow will answer it. Without the label it reads nothing. */
export async function missingWorkflowNotice(repo: Repo, { pull, defaultTip }: PullState): Promise<string> {
  if (!pull.labels.some((label) => normalizeLabel(label) === VERIFY_LABEL)) return "";
  const found = await filesAt(repo, defaultTip)([WORKFLOW, WORKFLOW.replace(/yml$/, "yaml")]);
  return found.size > 0
    ? ""
    : `**\`${VERIFY_LABEL}\` started nothing:** the default branch has no \`${WORKFLOW}\`. \`swarmgate init --verify\` writes it.`;
}
