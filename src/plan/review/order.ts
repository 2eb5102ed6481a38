// The order in which a reviewer should read a change's files.

import { type Change, type ChangedFile, pathsOf } from "../../change/change.ts";
import { type FileKind, fileKind } from "../../change/file-kind.ts";
import { globMatcher } from "../../config/globs.ts";
import type { Config } from "../../config/schema.ts";
import { SIZED_RECIPES } from "../../config/sized-recipes.ts";
import { swarmgateSetupFiles } from "../risk/minimum-recipes.ts";
import type { Risk } from "../risk/risk.ts";
import { SIGNAL_RULES } from "../risk/signals/index.ts";
import { definitionsFirst } from "./definitions.ts";

/** What a tool wrote. Nobody reads it line by line, whatever signal it raises. */
const MACHINE_WRITTEN: readonly FileKind[] = ["vendored", "lockfile", "generated"];
const SNAPSHOT =
  /(?:^|\/)(?:__snapshots__\/|snapshots?\/[^/]*\.(?:json|txt|html|md|ya?ml|png|svg)$)|\.(?:snap|ambr|golden)$/;

/** Groups of files, first to last. `full` and `team` are the files for which a signal or rule asks for that recipe. */
const GROUPS = [
  ...["full", "team", "notable", "source", "config", "test", "docs", "translation", "data", "asset"],
  ...["machine-written"],
] as const;

/** Risky files first, definitions before their users, and what a tool wrote last. */
export function reviewOrder(change: Change, config: Config, risk: Risk, notable: readonly string[] = []): string[] {
  return riskGroups(change, config, risk, notable)
    .flatMap(definitionsFirst)
    .map(({ path }) => path);
}

/** Every file, the riskiest first. */
export function filesByRisk(change: Change, config: Config, risk: Risk): ChangedFile[] {
  return riskGroups(change, config, risk, []).flat();
}

export function isMachineWritten(path: string): boolean {
  return MACHINE_WRITTEN.includes(fileKind(path)) || SNAPSHOT.test(path);
}

/**
 * Within a group, a signal's main file comes first, and then the most changed.
 * @param notable further files that deserve an early look.
 */
function riskGroups(change: Change, config: Config, risk: Risk, notable: readonly string[]): ChangedFile[][] {
  // A signal about the whole change, or one that a title raised, says nothing about which file is the risky one.
  const signals = risk.signals.filter(
    ({ id, lines }) => !SIGNAL_RULES[id].comment?.describesWholeChange && lines.length > 0,
  );
  const ruled = config.risk.rules.map(({ paths, recipe }) => {
    const matches = globMatcher(paths);
    return {
      recipe,
      files: change.files.filter((file) => pathsOf(file).some((path) => matches(path))).map(({ path }) => path),
    };
  });
  const setup = { recipe: "full", files: swarmgateSetupFiles(change.files, config).map(({ path }) => path) } as const;

  const raised = new Map<string, string>(notable.map((path) => [path, "notable"]));
  for (const { files } of signals.filter(({ isNotable }) => isNotable))
    for (const path of files) raised.set(path, "notable");
  for (const recipe of SIZED_RECIPES.slice(1)) {
    const asking = [...signals, ...ruled, setup].filter((cause) => cause.recipe === recipe);
    for (const path of asking.flatMap(({ files }) => files)) raised.set(path, recipe);
  }

  const mainFiles = new Set(signals.flatMap(({ recipe, files }) => (recipe === "pair" ? [] : files.slice(0, 1))));
  const weight = ({ path, additions, deletions }: ChangedFile): number =>
    mainFiles.has(path) ? Number.MAX_SAFE_INTEGER : additions + deletions;
  const groups = new Map<string, ChangedFile[]>(GROUPS.map((name) => [name, []]));
  for (const file of change.files.toSorted((a, b) => weight(b) - weight(a) || (a.path < b.path ? -1 : 1))) {
    const { path } = file;
    groups.get(isMachineWritten(path) ? "machine-written" : (raised.get(path) ?? fileKind(path)))?.push(file);
  }
  return [...groups.values()];
}
