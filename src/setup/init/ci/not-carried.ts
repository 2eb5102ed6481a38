import { commandText } from "../../../config/commands/shell.ts";
import { installerFor } from "../toolchain.ts";
import type { CiCommand } from "./commands.ts";
import type { CiJob } from "./jobs.ts";
import { withheldVariables } from "./variables.ts";

/** Actions that only serve CI itself, so that nobody would miss them. */
const PLUMBING =
  /^(actions\/(checkout|cache|upload-artifact)|codecov\/|coverallsapp\/|step-security\/|gradle\/)|cache/i;
const REASONS: Readonly<Record<string, string>> = {
  deploy: "it publishes or deploys",
  rewrite: "it rewrites files",
  browser: "it needs a browser",
  install: "it changes the dependencies",
  machine: "no copied command needs it",
};
const MAX_SHOWN = 70;

const shortened = (text: string): string => (text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}...` : text);

/** What the jobs that init learned from also do, and which jobs it passed over. */
export function notCarriedOver(
  jobs: readonly CiJob[],
  commands: readonly CiCommand[],
  used: readonly CiCommand[],
): string[] {
  const usedJobs = jobs.filter((job) => used.some((it) => it.job === job));
  const textOf = (command: CiCommand): string => `${command.folder.path} ${command.words.join(" ")}`;
  const copied = new Set(used.map(textOf));
  const isInUsedFile = (job: CiJob): boolean => usedJobs.some(({ names }) => names[2] === job.names[2]);
  const otherJobs = jobs.filter((job) => !usedJobs.includes(job));
  const passedOver = new Set(otherJobs.map((job) => (isInUsedFile(job) ? job.source : job.source.split(", job ")[0])));

  const ofJob = (job: CiJob): string[] => {
    const left = commands.filter((it) => it.job === job && it.purpose !== "chatter" && !copied.has(textOf(it)));
    const steps = job.steps.flatMap((step) => {
      const [first, ...more] = left.filter((it) => it.step === step);
      const action = step.uses?.split("@")[0];
      if (action !== undefined) return PLUMBING.test(action) || installerFor(step) ? [] : [`the action ${action}`];
      if (!first) return [];
      const reason =
        (first.purpose === "deploy" ? undefined : first.obstacle) ??
        REASONS[first.purpose ?? ""] ??
        (first.purpose ? "another command does the same job" : "init does not know what it is for");
      const isPrivate = first.purpose === "deploy" || /secret/.test(reason);
      const shown = isPrivate
        ? `the step "${shortened(step.name ?? first.words[0] ?? "")}"`
        : `\`${shortened(commandText(first))}\`${more.length > 0 ? ` and ${more.length} more` : ""}`;
      return [`${shown}: ${reason}`];
    });
    const withheld = [...new Set(used.filter((it) => it.job === job).flatMap(withheldVariables))];
    return [
      ...(job.isInContainer
        ? ["its container: the sandbox needs the runner itself, so install that image's tools"]
        : []),
      ...(withheld.length > 0 ? [`${withheld.join(", ")}: a secret, or a value that only GitHub knows`] : []),
      ...new Set(steps),
    ].map((what) => `From ${job.source}, ${what}.`);
  };
  return [
    ...usedJobs.flatMap(ofJob),
    ...(passedOver.size > 0 ? [`Nothing was taken from ${[...passedOver].join("; ")}.`] : []),
  ];
}
