import { type Document, isScalar, parse, Scalar, visit } from "yaml";
import type { Files } from "../../text/files.ts";
import { WORKFLOW_FOLDER, WORKFLOW_KINDS, workflowPath } from "../install-mode.ts";

/** How a project writes YAML. Files in the same style pass its formatter and linter. */
export interface YamlStyle {
  readonly indent: number;
  readonly singleQuote: boolean;
  readonly usesYamllint: boolean;
  /** Whether Prettier is set to break long values into lines. */
  readonly wrapsProse: boolean;
}

const FORMATTER_FILE = /^(\.prettierrc(\.\w+)?|prettier\.config\.\w+|\.oxfmtrc\.jsonc?|package\.json)$/;
export const STYLE_FILE = new RegExp(
  `${FORMATTER_FILE.source}|^(\\.yamllint(\\.ya?ml)?|\\.pre-commit-config\\.yaml|\\.editorconfig)$`,
);

/** The project's own workflows already pass its formatter, so they show the style. Without any, its settings do. */
export function yamlStyleOf(files: Files): YamlStyle {
  const own = WORKFLOW_KINDS.map(workflowPath);
  const textOf = (matches: (path: string) => boolean): string =>
    [...files].flatMap(([path, text]) => (matches(path) && typeof text === "string" ? [text] : [])).join("\n");
  const workflows = textOf((path) => path.startsWith(`${WORKFLOW_FOLDER}/`) && !own.includes(path));
  const settings = textOf((path) => FORMATTER_FILE.test(path));
  const count = (pattern: RegExp): number => workflows.match(pattern)?.length ?? 0;

  const forAllFiles = /^\[\*\]\s[^[]*?^indent_size ?= ?(\d)/m.exec(textOf((path) => path === ".editorconfig"))?.[1];
  const width =
    /^jobs:\s*?\n( +)\w/m.exec(workflows)?.[1]?.length ?? /tabWidth\W+(\d)/.exec(settings)?.[1] ?? forAllFiles;
  const [single, double] = [
    count(/(: |- |\[)'[^'"\n]*'(?=\s*$|[,\]])/gm),
    count(/(: |- |\[)"[^'"\\\n]*"(?=\s*$|[,\]])/gm),
  ];
  const usesYamllint =
    [...files.keys()].some((path) => path.startsWith(".yamllint")) ||
    /yamllint/.test(workflows + textOf((path) => path.startsWith(".pre-commit")));
  return {
    indent: Number(width) === 4 ? 4 : 2,
    singleQuote: single === double ? /singleQuote\W+true/.test(settings) : single > double,
    usesYamllint,
    wrapsProse: /proseWrap\W+always/.test(settings),
  };
}

/** Tells the tools that would break long lines to leave them: a command or an expression reads better whole. */
export function withLinterDirectives(text: string, { usesYamllint, wrapsProse }: YamlStyle): string {
  const header = usesYamllint ? "# yamllint disable-file\n" : "";
  return header + (wrapsProse ? text.replace(/^(?=[\w-]+:)/gm, "# prettier-ignore\n") : text);
}

export const styledFile = (document: Document, style: YamlStyle): string =>
  withLinterDirectives(styledYaml(document, style), style);

/** Lists go one item to a line, and quotes only where needed, since formatters differ on both. */
export function styledYaml(document: Document, { indent, singleQuote }: YamlStyle): string {
  visit(document, {
    Collection(_key, node) {
      node.flow = node.items.length === 0;
    },
    Scalar(_key, node) {
      if (node.type === Scalar.QUOTE_DOUBLE || node.type === Scalar.QUOTE_SINGLE) node.type = undefined;
      if (isMisreadByOldParsers(node)) node.type = singleQuote ? Scalar.QUOTE_SINGLE : Scalar.QUOTE_DOUBLE;
    },
  });
  return document.toString({ indent, singleQuote: singleQuote || null, lineWidth: 0, flowCollectionPadding: false });
}

/** YAML 1.1 reads `yes` as true, and `22:22` as a number. */
function isMisreadByOldParsers(node: unknown): boolean {
  if (!isScalar(node) || typeof node.value !== "string" || node.value === "on") return false;
  return (
    /^[\w:.]+$/.test(node.value) && !node.value.endsWith(":") && parse(node.value, { version: "1.1" }) !== node.value
  );
}
