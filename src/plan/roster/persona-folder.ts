import { posix } from "node:path";
import type { Files } from "../../text/files.ts";
import { personaKey } from "./find-persona.ts";
import { startsWithFrontMatter } from "./front-matter.ts";
import type { PersonaSource } from "./persona.ts";

const AGENT_FILE = /^agent\.md$/i;
const MARKDOWN = /(?:\.agent)?\.md$/i;
const README = /^readme(?:[._-][a-z_-]{2,5})?\.md$/i;
/** CLAUDE.md, USAGE_GUIDE.md, _template.md. */
const NOTES = /^(?:[^a-z]*|[_.].*)\.md$/;

/** The files of a folder that should be personas: `<id>.md`, `<id>.agent.md`, `<id>/AGENT.md` and `<group>/<id>.md`. */
export function personasIn(files: Files, folder: string): PersonaSource[] {
  // Sorted, so that the roster does not depend on the order in which files were read.
  const found = [...files]
    .filter(([file]) => file.startsWith(`${folder}/`) && MARKDOWN.test(file) && !README.test(posix.basename(file)))
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([file, content]) => ({ file, content, name: posix.basename(file), parent: posix.dirname(file) }))
    .filter(({ parent }) => parent === folder || posix.dirname(parent) === folder);
  const parentsOf = (some: typeof found): Set<string> => new Set(some.map(({ parent }) => parent));
  const ofOnePersona = parentsOf(found.filter(({ name }) => AGENT_FILE.test(name)));
  const groups = parentsOf(found.filter(({ content }) => startsWithFrontMatter(content)));

  return found.flatMap(({ file, content, name, parent }) => {
    const section = posix.basename(parent);
    if (AGENT_FILE.test(name)) return [{ id: personaKey(section), file, content }];
    const isReference = parent !== folder && (ofOnePersona.has(parent) || !groups.has(parent));
    if (isReference || (NOTES.test(name) && !startsWithFrontMatter(content))) return [];
    return [{ id: personaKey(name.replace(MARKDOWN, "")), file, content, section }];
  });
}
