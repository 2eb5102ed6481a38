import { getInput, setFailed } from "@actions/core";
import { InputError } from "../text/input-error.ts";
import { printable } from "../text/terminal.ts";
import { describeFailure } from "./failures.ts";
import { gateJob } from "./gate-job.ts";

const job = getInput("job").toLowerCase().replace("authorize", "authorise") || "gate";

function fail(error: unknown): void {
  setFailed(printable(describeFailure(error, getInput("app-id") !== "" ? "app" : job === "gate" ? "token" : "swarm")));
}

try {
  if (job === "gate") {
    for (const error of await gateJob()) fail(error);
  } else {
    // The gate runs on every event, and should not wait for the run engine to load.
    const { authoriseJob, runJob, publishJob } = await import("./swarm-jobs.ts");
    const start = new Map(Object.entries({ authorise: authoriseJob, run: runJob, publish: publishJob })).get(job);
    if (!start) throw new InputError("The input `job` must be gate, authorise, run or publish.");
    await start();
  }
} catch (error) {
  fail(error);
}
