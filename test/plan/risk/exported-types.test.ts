import { expect, it } from "vitest";
import { file, signal } from "./changes.ts";

it.each([
  ["shop/views.py", "-class Cart(View):", "+class Cart(Mixin, View):", "changes the declaration of an exported type"],
  ["src/key.rs", "-pub struct Key(Old);", "+pub struct Key(New);", "changes the declaration of an exported type"],
  ["shop/tax.py", "-def rate(a):", "+def rate(a, b):", "changes the parameters of an exported function"],
])("tells a type's brackets from a function's parameters in %s", (path, before, after, reason) => {
  expect(signal("public-api", [file(path, before, after)]).reason).toBe(reason);
});
