/** Text as one word of a shell's command line. */
export function shellQuote(text: string): string {
  return /^\w[\w.:+/-]*$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}
