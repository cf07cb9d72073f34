/** Text that would act as markup, a mention, a link or a command, wherever it is not escaped. */
export const SLY =
  "::warning::x\n ::notice::y ##[error]z ##vso[task.a]b ##teamcity[c] @everyone #12 <b>&amp; ]]> `` ` [a](https://evil.example) 100% \x1b[2J\uffff\r\n```\n# end`";

export const WORKFLOW_COMMAND = /^\s*::|##\w*\[/m;

/** What is left of Markdown without its code blocks and code spans. */
export const outsideCode = (markdown) => markdown.replace(/(?<!`)(`+)(?!`)[^]*?(?<!`)\1(?!`)/g, "");
