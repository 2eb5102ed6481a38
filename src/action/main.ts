import { getInput, setFailed } from "@actions/core";
import { InputError } from "../text/input-error.ts";
import { printable } from "../text/terminal.ts";
import { describeFailure } from "./failures.ts";
import { gateJob } from "./gate-job.ts";
import { useProxy } from "./proxy.ts";
import { authoriseJob, publishJob, runJob } from "./swarm-jobs.ts";
import { verifyAuthoriseJob, verifyPublishJob, verifyRunJob } from "./verify-jobs.ts";

const SWARM_JOBS = new Map(
  Object.entries({
    authorise: authoriseJob,
    run: runJob,
    publish: publishJob,
    "verify-authorise": verifyAuthoriseJob,
    "verify-run": verifyRunJob,
    "verify-publish": verifyPublishJob,
  }),
);

const job = getInput("job").toLowerCase().replace("authorize", "authorise") || "gate";

function fail(error: unknown): void {
  const tokenKind = job === "gate" ? "gateToken" : "runToken";
  setFailed(printable(describeFailure(error, getInput("app-id") !== "" ? "appKey" : tokenKind)));
}

try {
  useProxy(process.env);
  if (job === "gate") {
    for (const error of await gateJob()) fail(error);
  } else {
    const start = SWARM_JOBS.get(job);
    if (!start)
      throw new InputError(
        "The input `job` must be gate, authorise, run or publish. To verify, it is verify-authorise, verify-run or verify-publish.",
      );
    await start();
  }
} catch (error) {
  fail(error);
}
