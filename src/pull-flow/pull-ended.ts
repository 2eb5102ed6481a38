import { configOrDefaults } from "../config/config.ts";
import { renderBypassComment, renderCheck } from "../gate/render.ts";
import { verdict } from "../gate/verdict.ts";
import { postCheck } from "../github/check.ts";
import { upsertComment } from "../github/comments.ts";
import { pullsWithHead } from "../github/open-pulls.ts";
import type { Snapshot } from "../github/snapshot.ts";
import { projectAt } from "../project/from-github.ts";
import { creditIn, outcomeOf } from "../project/outcomes/credit.ts";
import { recordOutcome } from "../project/outcomes/store.ts";
import type { HandlerContext } from "./context.ts";
import { type Write, wasResetToPending } from "./reconcile.ts";

/** As long as GitHub can send the merge's event again. An older merge may predate the gate, or its check have expired. */
const RECENT_MS = 3 * 86_400_000;

/** Says so if a pull request was merged without green, and leaves no green behind on one that was closed. */
export async function reportEnd(
  { repo, checkMode: voice }: HandlerContext,
  snapshot: Snapshot,
  write: Write,
): Promise<void> {
  const { pullState: subject, check: posted, comments, openHeads } = snapshot;
  const { number, head } = subject.pull;
  const green = posted?.state === "success";

  if (subject.state === "MERGED") {
    const mergedAt = subject.mergedAt ?? 0;
    const isRecent = Date.now() - mergedAt < RECENT_MS;
    // An error after the merge hides what the check said at it.
    const isHidden = posted !== null && wasResetToPending(posted) && posted.at >= mergedAt;
    const comment = { topic: "bypass", body: renderBypassComment(), wanted: !green && isRecent && !isHidden };
    await write("comment", [comment, comments], () => upsertComment(repo, number, comments, comment));
  } else if (green && (await pullsWithHead(repo, head, openHeads)).length === 0) {
    // Otherwise a new pull request with this head would be green until its first event is handled.
    const check = renderCheck(verdict("pending", "The pull request was closed"));
    await write("check", [head, check, posted], () => postCheck(repo, voice, head, check, posted));
  }
}

/** Records how a swarm's pull request ended. */
export async function rememberEnd({ repo }: HandlerContext, { pullState: subject }: Snapshot): Promise<void> {
  const credit = creditIn(subject);
  if (!credit || subject.headRepository?.toLowerCase() !== repo.fullName.toLowerCase()) return;
  const { memory, gate } = configOrDefaults((await projectAt(repo, subject.defaultTip)).config);
  if (memory) await recordOutcome(repo, { ...credit, outcome: outcomeOf(subject, gate) }, new Date());
}
