import * as z from "zod";

// Field types that accept YAML as people type it.

/**
 * The shorter spellings that a field accepts. A JSON Schema cannot be derived from a zod preprocessor, so each one
 * declares its spellings here.
 */
export type Shorthand =
  | { readonly kind: "bare-item" }
  | { readonly kind: "bare-value"; readonly key: string; readonly keysAreOptional?: boolean }
  | { readonly kind: "words"; readonly words: readonly string[] }
  | { readonly kind: "number-as-text" }
  | { readonly kind: "text-as-number"; readonly pattern: string };

export const shorthands = new WeakMap<z.core.$ZodType, Shorthand>();

/** A field whose input is first rewritten to its full form by `expand`. */
export function withShorthand<T>(
  shorthand: Shorthand,
  expand: (value: unknown, context: z.RefinementCtx) => unknown,
  full: z.ZodType<T>,
): z.ZodType<T> {
  const schema = z.preprocess(expand, full);
  shorthands.set(schema, shorthand);
  return schema;
}

/** A list. A single value counts as a list of one, and a dash with nothing after it is ignored. */
export function list<T extends z.ZodType>(item: T): z.ZodType<z.output<T>[]> {
  const expand = (value: unknown, context: z.RefinementCtx): unknown => {
    if (value === undefined) return value;
    if (Array.isArray(value)) return value.filter((entry) => entry !== undefined);
    const message = item instanceof z.ZodObject ? mappingInPlaceOfList(value, Object.keys(item.shape)) : undefined;
    if (message) context.addIssue({ code: "custom", message });
    return [value];
  };
  return withShorthand({ kind: "bare-item" }, expand, z.array(item));
}

/** `rules: { billing: ..., docs: ... }` has none of a rule's keys, so it is not one rule but several, by name. */
function mappingInPlaceOfList(value: unknown, itemKeys: readonly string[]): string | undefined {
  const keys = typeof value === "object" && value !== null ? Object.keys(value) : [];
  if (keys[0] === undefined || keys.some((key) => itemKeys.includes(key))) return undefined;
  return `This must be a list. Start each item with a dash, as in \`- ${itemKeys[0]}: ${keys[0].slice(0, 60)}\`.`;
}

/** One of some lower-case words, in any case. `aliases` maps other spellings, such as `false`, to a word. */
export function word<const T extends readonly string[]>(
  words: T,
  aliases: Readonly<Record<string, T[number]>> = {},
): z.ZodType<T[number]> {
  const expand = (value: unknown): unknown => {
    if (typeof value !== "string" && typeof value !== "boolean") return value;
    const normalized = String(value).trim().toLowerCase();
    return Object.hasOwn(aliases, normalized) ? aliases[normalized] : normalized;
  };
  return withShorthand({ kind: "words", words: [...words, ...Object.keys(aliases)] }, expand, z.enum(words));
}

/** Text that is not empty. A number is accepted, and converted to text. */
export const text: z.ZodType<string> = withShorthand(
  { kind: "number-as-text" },
  (value) => (typeof value === "number" ? String(value) : value),
  z.string().trim().min(1, "It is empty. Give a value, or remove it."),
);

const TRUE = ["true", "yes", "y", "on", "enabled", "1"];
const FALSE = ["false", "no", "n", "off", "disabled", "0"];
const spelledFlag = z.stringbool({ truthy: TRUE, falsy: FALSE });

/** True or false, also as yes/no or on/off. */
export const flag: z.ZodType<boolean> = withShorthand(
  { kind: "words", words: [...TRUE, ...FALSE] },
  (value) => (typeof value === "string" ? (spelledFlag.safeParse(value.trim()).data ?? value) : value),
  z.boolean(),
);

const DIGITS = /^\d[\d_]*(\.\d+)?$/;

/** A number, also in quotes or with `_` between its digits. */
export function numeric(schema: z.ZodNumber): z.ZodType<number> {
  return withShorthand(
    { kind: "text-as-number", pattern: DIGITS.source },
    (value) => (typeof value === "string" && DIGITS.test(value) ? Number(value.replaceAll("_", "")) : value),
    schema,
  );
}
