import { attributionMarker, runAttribution } from "../../project/outcomes/attribution.ts";
import { subjectOf, typeOfRequest } from "../../run/rules/commit-message.ts";
import type { RunState } from "../../run/state.ts";
import { summaryBlocks } from "../../run/summary/markdown.ts";
import { STATUS_WORDS } from "../../run/summary/wording.ts";
import { code, prose, withinLimit } from "../../text/markdown.ts";
import type { RunRequest } from "../rules/run-request.ts";

const START_CI =
  "GitHub holds back the workflows of a pull request that `GITHUB_TOKEN` opened. To start CI, read the diff, then approve the waiting workflows below, or close and reopen this pull request.";

export function pullTitle({ request }: RunRequest, { conventionalCommits }: RunState): string {
  return subjectOf(request.title, typeOfRequest(request), conventionalCommits);
}

/** The request and the requester come from the trusted run request. All that comes from the run is escaped as text. */
export function pullBody(
  runRequest: RunRequest,
  state: RunState,
  { logUrl, startsCi }: { logUrl: string; startsCi: boolean },
): string {
  const { number, requester, label, request } = runRequest;
  const isDone = state.status === "completed";
  return withinLimit(
    [
      `${attributionMarker(runAttribution(state))}\nCloses #${number}: ${prose(request.title)}`,
      `Requested by @${requester} with ${code(label)}, and built by agents with the ${code(state.recipe)} recipe ([log](${logUrl})). Whoever requested it cannot be the one to approve it.`,
      isDone
        ? ""
        : `**Unfinished: the run ${STATUS_WORDS[state.status]}.** To go on, set \`swarm:continue\` on #${number}.`,
      startsCi ? "" : START_CI,
      ...summaryBlocks(state),
    ],
    "Some sections were left out to fit GitHub's limit.",
  );
}
