import { commandText } from "../../../config/commands/shell.ts";
import { isSetupAction } from "../toolchain.ts";
import { type CiCommand, isCheck } from "./commands.ts";
import type { CiJob } from "./jobs.ts";
import { withheldVariables } from "./variables.ts";

/** Actions that only serve CI itself, or whose work the usual install does, so that nobody would miss them. */
const PLUMBING =
  /^(actions\/(checkout|cache|upload-artifact)|codecov\/|coverallsapp\/|step-security\/|gradle\/|ramsey\/composer-install)|cache(?!-apt)/i;
const REASONS: Readonly<Record<string, string>> = {
  deploy: "it publishes or deploys",
  unchecked: "it is too long, or starts too many scripts, for init to check",
  rewrite: "it rewrites files",
  browser: "it needs a browser",
  install: "it changes the dependencies",
};
const MAX_SHOWN = 70;

const shortened = (text: string): string => (text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}...` : text);

/** `echo` and the like matter only where they write a file or set a variable. */
const matters = ({ purpose, words }: CiCommand): boolean =>
  purpose !== "chatter" || /(^| )>>? ?(?![>& ]|\/dev\/|\S*GITHUB_(OUTPUT|STEP_SUMMARY))/.test(words.join(" "));

function reasonToLeave({ purpose, obstacle, ecosystem, folder }: CiCommand, used: readonly CiCommand[]): string {
  if (purpose === "chatter" && !obstacle?.includes("secret")) return "it writes a file or sets a variable";
  if (obstacle && purpose !== "deploy") return obstacle;
  if (purpose === undefined) return "init does not know what it is for";
  const isSimilar = (other: CiCommand): boolean =>
    other.purpose === purpose && other.ecosystem === ecosystem && other.folder.path === folder.path;
  const hasSimilar = purpose !== "machine" && used.some(isSimilar);
  const otherwise = isCheck({ purpose })
    ? "it checks no project that init chose"
    : "no copied command seems to need it";
  return REASONS[purpose] ?? (hasSimilar ? "a similar command was copied" : otherwise);
}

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
    const left = commands.filter((it) => it.job === job && matters(it) && !copied.has(textOf(it)));
    const steps = job.steps.flatMap((step) => {
      const [first, ...more] = left.filter((it) => it.step === step);
      const action = step.uses?.split("@")[0];
      if (action !== undefined) return PLUMBING.test(action) || isSetupAction(step) ? [] : [`the action ${action}`];
      if (!first) return [];
      const reason = reasonToLeave(first, used);
      const isPrivate = first.purpose === "deploy" || /secret/.test(reason);
      const shown = isPrivate
        ? `the step "${shortened(step.name ?? first.words[0] ?? "")}"`
        : `\`${shortened(commandText(first))}\`${more.length > 0 ? ` and ${more.length} more` : ""}`;
      const where = isPrivate || /^\.\.?$/.test(first.folder.path) ? "" : ` in ${shortened(first.folder.path)}`;
      return [`${shown}${where}: ${reason}`];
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
