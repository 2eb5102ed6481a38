import { attributionMarker, runAttribution } from "../../project/outcomes/attribution.ts";
import { type CommitType, subjectOf, typeOfRequest } from "../../run/rules/commit-message.ts";
import type { RunState, WorkKind } from "../../run/state.ts";
import { summaryParts } from "../../run/summary/markdown.ts";
import { STATUS_WORDS } from "../../run/summary/wording.ts";
import { code, prose, withinLimit } from "../../text/markdown.ts";
import type { RunRequest } from "../rules/run-request.ts";
import { fillTemplate } from "./fill-template.ts";

const START_CI =
  "GitHub holds back the workflows of a pull request that `GITHUB_TOKEN` opened. To start CI, read the diff, then approve the waiting workflows below, or close and reopen this pull request.";

const COMMIT_TYPES: Partial<Record<WorkKind, CommitType>> = { tests: "test", refactor: "refactor", chore: "chore" };

export function pullTitle({ request }: RunRequest, { conventionalCommits, kind = "behaviour" }: RunState): string {
  return subjectOf(request.title, COMMIT_TYPES[kind] ?? typeOfRequest(request), conventionalCommits);
}

interface BodyOptions {
  readonly logUrl: string;
  readonly startsCi: boolean;
  /** The repository's pull request template, if it has one. */
  readonly template?: string | undefined;
}

/** The request and the requester come from the trusted run request. All that comes from the run is escaped as text. */
export function pullBody(runRequest: RunRequest, state: RunState, { logUrl, startsCi, template }: BodyOptions): string {
  const { number, requester, label, request } = runRequest;
  const { warnings, notes, folded, ...parts } = summaryParts(state);
  return withinLimit(
    [
      attributionMarker(runAttribution(state)),
      state.status === "completed"
        ? ""
        : `**Unfinished: the run ${STATUS_WORDS[state.status]}.** To go on, set \`swarm:continue\` on #${number}.`,
      ...warnings,
      ...fillTemplate(template ?? "", { ...parts, issue: [`Closes #${number}: ${prose(request.title)}`] }),
      ...notes,
      "---",
      `Requested by @${requester} with ${code(label)}, and built by agents with the ${code(state.recipe)} recipe ([log](${logUrl})). Whoever requested it cannot be the one to approve it.`,
      startsCi ? "" : START_CI,
      ...folded,
    ],
    "Some sections were left out to fit GitHub's limit.",
  );
}
