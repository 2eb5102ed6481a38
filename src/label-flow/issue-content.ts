import type { Repo } from "../github/repo.ts";
import type { Artifact } from "../github/workflow-runs.ts";
import { lookUpWriters, type ThreadCommands } from "./read-commands.ts";
import type { LabelCommand } from "./rules/commands.ts";
import { stripInvisibleCharacters } from "./rules/hidden-content.ts";
import { issueBranch, type RequestContent } from "./rules/run-request.ts";
import { type EventPayload, notesAtLabelTime, textAtLabelTime } from "./rules/text-at-label-time.ts";

export async function issueContent(
  repo: Repo,
  threadCommands: ThreadCommands,
  command: LabelCommand,
  saved: Artifact | undefined,
  eventPayload: EventPayload | undefined,
): Promise<RequestContent> {
  const { thread, project, hasWriteAccess } = threadCommands;
  const { kind, event } = command;
  if (saved && event.at < saved.at)
    return { reason: "it was set while the run was at work. Read the result, then set it again." };
  // A saved run has its own copy of the text.
  const text = saved
    ? { title: stripInvisibleCharacters(thread.title), body: "" }
    : textAtLabelTime(thread, command.origin, eventPayload);
  if (!text)
    return { reason: "the issue was edited after the start label was set. Read it, then set the start label again." };

  const since = saved?.at ?? command.origin[0]?.at ?? 0;
  const commenterCanWrite = await lookUpWriters(repo, project, kind === "continue" ? thread.comments : []);
  const notes =
    kind === "continue"
      ? notesAtLabelTime(thread, (by) => commenterCanWrite(by) || hasWriteAccess(by), since, event)
      : [];
  if (!notes)
    return { reason: "a comment was edited after the label was set. Post it anew, then set the label again." };
  const { tip } = thread.defaultBranch;
  return { ...text, notes, base: tip, start: tip, branch: issueBranch(thread.number) };
}
