/** Markdown without its HTML comments. Their line breaks stay, so that an error names the right line. */
export function withoutComments(text: string): string {
  // An opening mark in backticks is only an example of one.
  return text.replace(/(?<!`)<!--[\s\S]*?(?:-->|$)/g, (comment) => comment.replace(/[^\n]/g, ""));
}
