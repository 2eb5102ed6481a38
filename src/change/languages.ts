// One import for each language: the package's index would put all 800 into the Action's bundle.

import Astro from "linguist-languages/data/Astro";
import C from "linguist-languages/data/C";
import Cpp from "linguist-languages/data/C_2b__2b_";
import CSharp from "linguist-languages/data/C_23_";
import Clojure from "linguist-languages/data/Clojure";
import CSS from "linguist-languages/data/CSS";
import Dart from "linguist-languages/data/Dart";
import Dockerfile from "linguist-languages/data/Dockerfile";
import Elixir from "linguist-languages/data/Elixir";
import Erlang from "linguist-languages/data/Erlang";
import FSharp from "linguist-languages/data/F_23_";
import Go from "linguist-languages/data/Go";
import Groovy from "linguist-languages/data/Groovy";
import Haskell from "linguist-languages/data/Haskell";
import HCL from "linguist-languages/data/HCL";
import HTML from "linguist-languages/data/HTML";
import Java from "linguist-languages/data/Java";
import JavaScript from "linguist-languages/data/JavaScript";
import Julia from "linguist-languages/data/Julia";
import Kotlin from "linguist-languages/data/Kotlin";
import Less from "linguist-languages/data/Less";
import Lua from "linguist-languages/data/Lua";
import Nix from "linguist-languages/data/Nix";
import ObjectiveC from "linguist-languages/data/Objective-C";
import OCaml from "linguist-languages/data/OCaml";
import Perl from "linguist-languages/data/Perl";
import PHP from "linguist-languages/data/PHP";
import PowerShell from "linguist-languages/data/PowerShell";
import Python from "linguist-languages/data/Python";
import R from "linguist-languages/data/R";
import Ruby from "linguist-languages/data/Ruby";
import Rust from "linguist-languages/data/Rust";
import Sass from "linguist-languages/data/Sass";
import SCSS from "linguist-languages/data/SCSS";
import Scala from "linguist-languages/data/Scala";
import Shell from "linguist-languages/data/Shell";
import Solidity from "linguist-languages/data/Solidity";
import SQL from "linguist-languages/data/SQL";
import Svelte from "linguist-languages/data/Svelte";
import Swift from "linguist-languages/data/Swift";
import TSX from "linguist-languages/data/TSX";
import TypeScript from "linguist-languages/data/TypeScript";
import Vue from "linguist-languages/data/Vue";
import Zig from "linguist-languages/data/Zig";

interface Language {
  readonly name: string;
  readonly group?: string;
  readonly extensions?: readonly string[];
  readonly filenames?: readonly string[];
}

/** Of two languages that claim an extension, such as `.h`, the earlier one gets it. */
const LANGUAGES: readonly Language[] = [
  TypeScript,
  TSX,
  JavaScript,
  Python,
  Go,
  Rust,
  Ruby,
  PHP,
  Java,
  Kotlin,
  Scala,
  Groovy,
  CSharp,
  FSharp,
  C,
  Cpp,
  ObjectiveC,
  Swift,
  Dart,
  Elixir,
  Erlang,
  Haskell,
  Clojure,
  OCaml,
  Lua,
  Perl,
  R,
  Julia,
  Zig,
  Solidity,
  Shell,
  PowerShell,
  SQL,
  HCL,
  Dockerfile,
  Nix,
  HTML,
  CSS,
  SCSS,
  Sass,
  Less,
  Vue,
  Svelte,
  Astro,
];

const BY_NAME_OR_EXTENSION = new Map(
  LANGUAGES.toReversed().flatMap(({ name, group = name, extensions = [], filenames = [] }) =>
    [...extensions, ...filenames].map((key) => [key.toLowerCase(), group.toLowerCase()] as const),
  ),
);

/** A file's programming language, by its lower-case name in GitHub Linguist. Data and prose have none. */
export function languageOf(path: string): string | undefined {
  const name = path.slice(path.lastIndexOf("/") + 1).toLowerCase();
  return BY_NAME_OR_EXTENSION.get(name) ?? BY_NAME_OR_EXTENSION.get(name.slice(Math.max(name.lastIndexOf("."), 0)));
}
