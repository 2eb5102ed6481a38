import { expect, it } from "vitest";
import { stackOf } from "../../src/change/stack.ts";
import { added, change, file } from "../plan/risk/changes.ts";

it("ranks languages by changed lines, and leaves out vendored code and docs", () => {
  const files = [
    added("a.rs", 5),
    added("b.tsx", 4),
    added("c.ts", 4),
    added("D.CS", 1),
    added("vendor/e.go", 99),
    added("f.md", 99),
  ];
  expect(stackOf(change(files)).languages).toEqual(["typescript", "rust", "c#"]);
});

it("finds frameworks by path and by import, not by mention", () => {
  const files = [
    added("Dockerfile", 9),
    file("a.py", " from django.db import models", "+x = 1"),
    file("b.js", "+// react to express mail"),
  ];
  expect(stackOf(change(files)).frameworks).toEqual(["docker", "django"]);
});
