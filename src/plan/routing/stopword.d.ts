// The package's main entry is CommonJS, which would put sixty languages into the bundle. This one can be tree-shaken.
declare module "stopword/dist/stopword.esm.mjs" {
  export { eng } from "stopword";
}
