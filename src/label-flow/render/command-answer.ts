import { CHECK_NAME } from "../../gate/verdict.ts";
import type { Thread } from "../../github/thread.ts";
import { code, paragraphs, prose, table } from "../../text/markdown.ts";
import { commandKindOf } from "../rules/commands.ts";
import type { CommentCommand } from "../rules/comment-commands.ts";

const ONLY_LABELS = "Comments start no agents. Labels do, if a person with write access sets them.";

const ISSUE_HELP = [
  ["The label `swarm`", "Agents work on this issue, and open a pull request."],
  ["The label `swarm:pair`, `swarm:team` or `swarm:full`", "The same, with at least that recipe."],
  ["The label `base:<branch>`", "The work is built on that branch. Set it before `swarm`."],
  ["The label `swarm:continue`", "Approves the plan, or resumes a run with writers' new comments."],
  ["Removing the start label", "Cancels the run."],
];
const PULL_HELP = [
  ["The label `swarm:review`", "Agents review this pull request."],
  ["The label `swarm:fix`", "Agents address writers' feedback and failed checks."],
  ["The comment `/swarm recheck`", `Judges \`${CHECK_NAME}\` again.`],
];

/** @param runComment the comment of the run that had news last, if there is one. */
export function commandAnswer(
  { by, word }: CommentCommand,
  thread: Thread,
  runComment: Thread["comments"][number] | undefined,
): string {
  const isPull = thread.pull !== null;
  const help = table(
    ["Use", "Effect"],
    [...(isPull ? PULL_HELP : ISSUE_HELP), ["The comment `/swarm status`", "Says where the latest run stands."]],
  );
  const heading = `${code(`/swarm ${word}`.trim())} from ${code(by)}:`;
  if (word === "" || word === "help") return paragraphs([`${heading} ${ONLY_LABELS}`, help]);
  if (word === "status") return `${heading} ${status(thread, runComment)}`;
  if (word === "recheck") return `${heading} That judges a pull request's check again, and an issue has none.`;
  const advice = labelAdvice(word, isPull);
  return advice
    ? `${heading} ${ONLY_LABELS} ${advice}`
    : paragraphs([`${heading} There is no such command. ${ONLY_LABELS}`, help]);
}

/** Which label does what the word asks for. */
function labelAdvice(word: string, isPull: boolean): string | undefined {
  const set = (label: string): string =>
    `Say what you want in a comment that does not start with \`/swarm\`, since agents do not get those. Then set ${code(label)}.`;
  if (["fix", "run", "start"].includes(word)) return set(isPull ? "swarm:fix" : "swarm");
  if (word === "review") return `Set \`swarm:review\`${isPull ? "" : " on a pull request"}.`;
  if (word === "continue") return `Set \`swarm:continue\`${isPull ? " on the issue that the run began from" : ""}.`;
  if (!["stop", "cancel"].includes(word)) return undefined;
  return isPull
    ? "To cancel, close the pull request or cancel the workflow run."
    : "To cancel, remove the start label.";
}

function status({ labels, pull }: Thread, runComment: Thread["comments"][number] | undefined): string {
  // The first job removes every command label when it takes it up, except a start label.
  const waiting = labels.filter((label) => {
    const kind = commandKindOf(label, pull !== null);
    return kind !== undefined && (kind !== "start" || !runComment);
  });
  const idle = `No label on this ${pull ? "pull request" : "issue"} has started a run.`;
  return paragraphs([
    runComment ? latestNews(runComment) : `${idle} \`/swarm help\` lists the labels.`,
    waiting.length > 0 ? `No job has taken up ${waiting.slice(0, 5).map(code).join(", ")} yet.` : "",
    pull ? `The check \`${CHECK_NAME}\` says what this pull request needs before it can merge.` : "",
  ]);
}

/** Other bots and writers can change a run's comment, so its words are repeated as text. */
function latestNews({ id, body }: Thread["comments"][number]): string {
  const [heading = "", , next = ""] = body.split("\n").slice(1);
  const link = `[its comment](#issuecomment-${id})`;
  if (heading.includes("[Live log](")) return `A run is at work, and ${link} links to the live log.`;
  const news = `${heading} ${heading.includes("([log](") && !/^[<>|-]/.test(next) ? next : ""}`
    .slice(0, 2000)
    .replace(/ \(\[log\]\([^)]*\)\)|\*\*/g, "")
    .replace(/\[([^\]]*)\]\([^)]*\)/g, "$1");
  return `The latest run, from ${link}:\n\n> ${prose(news)}`;
}
