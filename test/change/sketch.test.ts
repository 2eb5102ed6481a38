import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { sieveFor, sketchOf } from "../../src/change/sketch.ts";
import { CONTROL_CLUES } from "../../src/plan/risk/vocabulary/security-controls.ts";
import { wordsOf } from "../../src/plan/risk/words.ts";

const passes = (pattern, text) => sieveFor(pattern)(sketchOf([text]));

describe("a sketch", () => {
  it.each([
    [/password/, "passport"],
    [/\b(?:hash|verify) password\b/, "check(password)"],
    [/\.\.\/x/, "a.b/x"],
    [/abc(?=def)/, "abcxyz"],
  ])("rules out %s for %j", (pattern, text) => {
    expect(passes(pattern, text)).toBe(false);
  });

  it("never rules out a pattern that matches", () => {
    const atom = fc.constantFrom(..."ab abc Bc c \\. . \\w \\x61 [a|(] [^\\]] \\( \\| é".split(" "), " ");
    const quantifier = fc.constantFrom("", "", "", "?", "*", "+", "{2}", "{0,2}", "+?");
    const { choice } = fc.letrec((tie) => ({
      piece: fc.oneof(
        { maxDepth: 2, withCrossShrink: true },
        fc.tuple(atom, quantifier).map((parts) => parts.join("")),
        fc.tuple(fc.constantFrom("(", "(?:"), tie("choice"), quantifier).map(([a, b, c]) => `${a}${b})${c}`),
        fc.tuple(fc.constantFrom("(?=", "(?!", "(?<=", "(?<!"), tie("choice")).map(([a, b]) => `${a}${b})`),
      ),
      sequence: fc.array(tie("piece"), { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join("")),
      choice: fc.array(tie("sequence"), { minLength: 1, maxLength: 2 }).map((options) => options.join("|")),
    }));
    const text = fc.array(fc.constantFrom("a", "ab", "abc", "Bc", "C", ".", "(", "|", " ", "é"), { maxLength: 6 });
    let matches = 0;
    const property = fc.property(choice, fc.constantFrom("", "i"), text, (source, flags, parts) => {
      const pattern = new RegExp(source, flags);
      if (!pattern.test(parts.join(""))) return;
      matches++;
      expect(passes(pattern, parts.join(""))).toBe(true);
    });
    fc.assert(property, { seed: 1, numRuns: 4000 });
    expect(matches).toBeGreaterThan(1000);
  });

  it("of a line holds good for its words", () => {
    const names = fc.constantFrom("verify", "Token", "JWT", "hash", "Password", "OAuth2", "_", ".", " ", "is", "Admin");
    const property = fc.property(fc.array(names, { minLength: 3 }), (parts) => {
      const line = parts.join("");
      const matching = CONTROL_CLUES.filter(({ words }) => words?.test(wordsOf(line)));
      expect(matching.filter(({ words }) => !passes(words, line))).toEqual([]);
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});
