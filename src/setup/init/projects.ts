import { posix } from "node:path";
import { ECOSYSTEMS, type Ecosystem, ecosystemsIn, usualCommands } from "../../config/commands/ecosystems.ts";
import { Folder } from "../../config/commands/folder.ts";
import type { Files } from "../../text/files.ts";
import { bestJobsFirst, isSpecialJob, withoutRepeats } from "./ci/choose-jobs.ts";
import type { CiCommand } from "./ci/commands.ts";

/** One ecosystem in one folder, such as Python in `backend/`. */
export interface Project {
  readonly folder: Folder;
  readonly ecosystem: Ecosystem;
  /** What CI runs for it, from one job. Empty if CI shows no test command that can be copied. */
  readonly ciTests: readonly CiCommand[];
}

/** Folders whose manifests are not the product's. */
export const SIDE_FOLDER =
  /(^|\/)(\.[^/.]+|docs?|website|site|examples?|samples?|demos?|playground|bench(marks?)?|([\w-]+[-_])?e2e[\w-]*|tests?|fixtures?|testdata|tools|scripts|templates?|vendor|third.party|node_modules|fuzz)(\/|$)/i;

const MAX_PROJECTS = 6;

export const isWithin = (path: string, parent: string): boolean =>
  parent === "." || `${path}/`.startsWith(`${parent}/`);
const depthOf = ({ path }: Folder): number => (path === "." ? 0 : path.split("/").length);
const withoutCi = (folder: Folder): Project[] =>
  ecosystemsIn(folder).map((ecosystem) => ({ folder, ecosystem, ciTests: [] }));

/** The projects to install and check: those that CI tests, and those that have tests which CI does not show. */
export function findProjects(
  files: Files,
  commands: readonly CiCommand[],
): { projects: Project[]; leftOut: Project[] } {
  const tests = commands.filter((it) => it.purpose === "test" && !it.obstacle && !isSpecialJob(it.job));
  const groups = new Map<string, CiCommand[]>();
  for (const test of bestJobsFirst(tests)) {
    const key = JSON.stringify([test.job.source, test.folder.path, test.ecosystem]);
    groups.set(key, [...(groups.get(key) ?? []), test]);
  }
  const fromCi = [...groups.values()].flatMap((own): Project[] => {
    const [first] = own;
    const ecosystem = ECOSYSTEMS.find(({ name }) => name === (first?.ecosystem ?? "make"));
    return first && ecosystem ? [{ folder: first.folder, ecosystem, ciTests: withoutRepeats(own) }] : [];
  });
  const folders = [...new Set([...files.keys()].map(posix.dirname))].sort().map((path) => new Folder(files, path));
  const fromManifests = folders
    .filter((folder) => depthOf(folder) <= 2)
    .flatMap(withoutCi)
    .filter(({ ecosystem, folder }) => usualCommands(ecosystem, folder).verify.test !== undefined);

  const byDepth = (projects: Project[]): Project[] =>
    projects.toSorted((a, b) => depthOf(a.folder) - depthOf(b.folder) || a.folder.path.localeCompare(b.folder.path));
  const projects: Project[] = [];
  for (const candidate of [...byDepth(fromCi), ...byDepth(fromManifests)]) {
    if (!SIDE_FOLDER.test(candidate.folder.path) && !projects.some((it) => covers(it, candidate)))
      projects.push(candidate);
  }
  // A project without tests still has to be installed and linted.
  if (projects.length === 0) projects.push(...withoutCi(new Folder(files)));
  return { projects: projects.slice(0, MAX_PROJECTS), leftOut: projects.slice(MAX_PROJECTS) };
}

/** Whether the commands of a chosen project already take care of another. */
function covers(chosen: Project, other: Project): boolean {
  const [mine, theirs] = [chosen.folder.path, other.folder.path];
  if (chosen.ecosystem === other.ecosystem && (isWithin(theirs, mine) || isWithin(mine, theirs))) return true;
  if (other.ciTests.length > 0) return false;
  // A second manifest in a folder is often only for tools, and a Makefile only wraps the rest. A package.json with
  // tests below the root is a front end.
  return (
    other.ecosystem.name === "make" ||
    (isWithin(theirs, mine) && (theirs === mine || other.ecosystem.name !== "node")) ||
    isWithin(mine, theirs)
  );
}
