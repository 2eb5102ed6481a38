/** One command of a shell script. Its words keep their quotes, so that they can be joined again as they were. */
export interface ShellCommand {
  /** The assignments before the program, such as `NODE_ENV=test`. */
  readonly assignments: readonly string[];
  readonly words: readonly string[];
  /** False where it cannot be lifted out of its script: in an `if`, a loop or a subshell, or beside `||` or `&`. */
  readonly standsAlone: boolean;
}

const QUOTED = String.raw`'[^']*'|"(?:\\[^]|[^"\\])*"|\\[^\n]|\$\((?:[^()]|\([^()]*\))*\)|\$\{[^}]{0,200}\}|\x60[^\x60]*\x60`;
const TOKEN = new RegExp(String.raw`#[^\n]*|&&|\|\||(?:${QUOTED}|[<>]&|&>|[^\s;&|()])+|[\n;&|()]`, "g");
const ASSIGNMENT = /^[A-Za-z_]\w*=/;
const OPENS_BLOCK = new Set(["if", "for", "while", "until", "case", "{", "("]);
const CLOSES_BLOCK = new Set(["fi", "done", "esac", "}", ")"]);
const ENDS_COMMAND = new Set(["\n", ";", "&&", "||", "&", "|", "(", ")"]);

/** The commands of a script, in order. Of a pipeline, only the first command stands alone. */
export function splitScript(script: string): ShellCommand[] {
  const commands: ShellCommand[] = [];
  let tokens: string[] = [];
  let depth = 0;
  let before = "\n";
  // The lines of a here-document look like commands, so nothing after its start is trusted.
  let hasHereDocument = false;
  for (const token of [...(script.replace(/\\\r?\n/g, " ").match(TOKEN) ?? []), "\n"]) {
    if (token.startsWith("#")) continue;
    if (!ENDS_COMMAND.has(token)) {
      if (tokens.length === 0 && OPENS_BLOCK.has(token)) depth++;
      hasHereDocument ||= /^<<(?!<)/.test(token);
      if (token !== "2>&1") tokens.push(token);
      continue;
    }
    if (tokens.length > 0) {
      const isJoined = ["||", "|"].includes(before) || ["||", "&"].includes(token);
      commands.push({ ...splitAssignments(tokens), standsAlone: depth === 0 && !isJoined && !hasHereDocument });
      if (CLOSES_BLOCK.has(tokens[0] ?? "")) depth = Math.max(depth - 1, 0);
      before = token;
    }
    if (token === "(") depth++;
    if (token === ")") depth = Math.max(depth - 1, 0);
    tokens = [];
  }
  return commands;
}

/** `cross-env A=b jest` and `env A=b jest` mean `A=b jest`. */
function splitAssignments(tokens: readonly string[]): Pick<ShellCommand, "assignments" | "words"> {
  const setsVariables = (token: string, at: number): boolean =>
    ASSIGNMENT.test(token) || (/^(cross-)?env$/.test(token) && ASSIGNMENT.test(tokens[at + 1] ?? ""));
  const start = tokens.findIndex((token, at) => !setsVariables(token, at));
  const count = start < 0 ? tokens.length : start;
  return { assignments: tokens.slice(0, count).filter((token) => ASSIGNMENT.test(token)), words: tokens.slice(count) };
}

export function commandText({ assignments, words }: Pick<ShellCommand, "assignments" | "words">): string {
  return [...assignments, ...words].join(" ");
}

export const unquoted = (word: string): string => word.replace(/^(["'])(.*)\1$/s, "$2");

/** Programs that only start the rest of the line. Each pattern takes the program with its options. */
const LAUNCHERS = [
  /^(npx|bunx|pnpx|(npm|pnpm|yarn) (exec|dlx))( (-p|--package) \S+| -\S*)* /,
  /^(uv|poetry|pipenv|pdm|hatch|rye|pipx) run( --(with|group|only-group|extra|python|package|env-file) \S+| -p \S+| -\S*)* /,
  /^uvx( --(with|from) \S+| -\S*)* /,
  /^bundle exec /,
  /^coverage run( --(source|rcfile|omit|include) \S+| -(?!m )\S+)*( -m)? /,
  /^(\S*\/)?python[\d.]*( -[WX] (?!-)\S+| -(?!m )\S+)* -m /,
  /^php[\d.]*( -d \w\S*| -d\S+)* (?=(\.\/)?(vendor\/)?bin\/)/,
  /^(c8|nyc)( (-[rxno]|--(reporter|exclude|include|src|lines|branches|functions|statements)) \S+| -\S*)* /,
  /^(dotenv|dotenvx run|env-cmd)( -[ecf] \S+| -\S*)* /,
  /^(time|xvfb-run( -\S+)*|if|then|else|do|exec|[!{]) /,
];

/** A longer command is not looked into, which bounds the time that the patterns can take. */
export const isTooLong = (words: readonly string[]): boolean => words.join(" ").length > 1000;

/** The line without what only launches its program, its folder and its version: `npx eslint@9 .` is `eslint .`. */
export function withoutLaunchers(words: readonly string[]): string[] {
  if (isTooLong(words)) return [...words];
  const line = words.map((word) => word.replace(/\s/g, "_")).join(" ");
  const launcher = LAUNCHERS.map((pattern) => pattern.exec(line)?.[0]).find((found) => found !== undefined);
  if (launcher !== undefined) return withoutLaunchers(words.slice(launcher.split(" ").length - 1));
  const [program = "", ...rest] = words;
  const name = program.replace(/^(\.\/)?(node_modules\/\.bin|\.?venv\/bin|vendor\/bin|bin)\/|(?<=^[\w-]+)@[\w.]+$/, "");
  return name === program ? [...words] : withoutLaunchers([name, ...rest]);
}
