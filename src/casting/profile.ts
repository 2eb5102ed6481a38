import type { Persona } from "../roster/persona.ts";
import { JOB_TITLES } from "./vocabulary.ts";
import { type Term, termsOf, Wording } from "./wording.ts";

/** A persona's front matter, prepared for matching. */
export interface Profile {
  readonly taskTypes: readonly Term[];
  readonly description: Wording;
  readonly stack: readonly Term[];
  readonly strengths: readonly Term[];
  readonly owns: readonly Term[];
  readonly disowns: readonly Term[];
  readonly watches: readonly Term[];
  /** It lists neither task types nor primary signals, as a Copilot agent does not. */
  readonly isDescribedOnly: boolean;
}

const profiles = new WeakMap<Persona, Profile>();

export function profileOf(persona: Persona): Profile {
  const profile = profiles.get(persona) ?? readProfile(persona);
  profiles.set(persona, profile);
  return profile;
}

/** Missing lists are filled from the others, or from the id: `terraform-expert` is about Terraform. */
function readProfile(persona: Persona): Profile {
  const { task_types, primary_signals } = persona;
  const subject = persona.id.split("-").filter((word) => !JOB_TITLES.includes(word));
  const taskTypes = [task_types, primary_signals].find((list) => list?.length) ?? [subject.join(" ")];
  return {
    taskTypes: termsOf(taskTypes),
    description: new Wording([persona.description]),
    stack: termsOf([...persona.languages, ...persona.frameworks]),
    strengths: termsOf([...persona.artifact_types, ...persona.review_strengths]),
    owns: termsOf(primary_signals ?? taskTypes),
    disowns: termsOf(persona.negative_signals),
    watches: termsOf(persona.secondary_lens_signals),
    isDescribedOnly: task_types.length === 0 && primary_signals === undefined,
  };
}
