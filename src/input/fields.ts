import * as z from "zod";

// Field types that accept YAML as people type it.

/** A list; one bare item is a list of one. */
export function list<T extends z.ZodType>(item: T): z.ZodType<z.output<T>[]> {
  return z.preprocess((value) => (value === undefined || Array.isArray(value) ? value : [value]), z.array(item));
}

/** One of some lower-case words, in any case. `aliases` maps other spellings, such as `false`, to a word. */
export function word<const T extends readonly [string, ...string[]]>(
  words: T,
  aliases: Readonly<Record<string, T[number]>> = {},
): z.ZodType<T[number]> {
  return z.preprocess((value) => {
    if (typeof value !== "string" && typeof value !== "boolean") return value;
    const typed = String(value).trim().toLowerCase();
    return Object.hasOwn(aliases, typed) ? aliases[typed] : typed;
  }, z.enum(words));
}

/** Text that is not empty; a bare number is its digits. */
export const text: z.ZodType<string> = z.preprocess(
  (value) => (typeof value === "number" ? String(value) : value),
  z.string().trim().min(1),
);

/** True or false, also as yes/no or on/off. */
export const flag: z.ZodType<boolean> = z.preprocess(
  (value) => (typeof value === "string" ? (z.stringbool().safeParse(value.trim()).data ?? value) : value),
  z.boolean(),
);

/** A number, also in quotes or with `_` between its digits. */
export function numeric(schema: z.ZodNumber): z.ZodType<number> {
  return z.preprocess(
    (value) =>
      typeof value === "string" && /^\d[\d_]*(\.\d+)?$/.test(value) ? Number(value.replaceAll("_", "")) : value,
    schema,
  );
}
