/**
 * Splits a shell script into its simple commands, in one pass. It reads POSIX syntax, which is near enough to
 * PowerShell's. It expands nothing, and it cannot use a library, because it runs before confinement.
 */
import { invalidArgument } from "../../support/errors.ts";
import { MAX_SHELL_TOKENS } from "../../support/limits.ts";
import { count } from "../../support/text.ts";

export interface SimpleCommand {
  /** Without their quotes. A subshell starts with the lone word `(`, and ends with `)`. */
  words: string[];
  /** The files that its output is redirected to. */
  outputs: string[];
  /** Its here-documents and here-strings, and the name of a file that it reads as stdin. */
  inputs: string[];
  pipedFrom?: SimpleCommand;
}

/** `isUnsure` means that a quote or the like was never closed, so the text after it may hide a command. */
export function parseScript(
  script: string,
  budget: TokenBudget,
): { commands: SimpleCommand[]; isUnsure: boolean } {
  const parser = new Parser(script, budget);
  parser.readCommands();
  return parser;
}

/** A script shares it with the scripts inside it. */
export class TokenBudget {
  #spent = 0;

  spend(): void {
    if (++this.#spent <= MAX_SHELL_TOKENS) return;
    throw invalidArgument(
      `The command is longer than the limit of ${count(MAX_SHELL_TOKENS, "token")}`,
      "Split it into several commands",
    );
  }
}

export function commandOf(...words: string[]): SimpleCommand {
  return { words, outputs: [], inputs: [] };
}

const MAX_DEPTH = 50;
const BLANKS_OR_COMMENT = /[^\S\n]+|\\\r?\n|#.*/y;
const OPENING = /[<>]?\(/y;
const REDIRECTION = /\d?(?:<<[<-]?|<&?|&?>>?[|&]?)/y;
const SEPARATOR = /&&|\|[|&]?|[;&\n)]/y;
const END_OF_WORD = /[\s|&;()<>]/;
const PLAIN_TEXT = /[^\s|&;()<>'"`$\\]+|[^]/y;
const QUOTED_TEXT = /[^'"`$\\]+|[^]/y;
/** A backslash before a name stays, since it may be part of a Windows path. */
const ESCAPE = /\\\r?\n|\\[^\w.]/y;
const LINE = /[^\n]*\n?/y;

class Parser {
  isUnsure = false;
  #at = 0;
  /** Their text starts after the current line. */
  #hereDocuments: { command: SimpleCommand; end: string; isExpanded: boolean }[] = [];

  constructor(
    readonly script: string,
    readonly budget: TokenBudget,
    readonly commands: SimpleCommand[] = [],
    public depth = 0,
  ) {}

  readCommands(closer?: string): void {
    let command = commandOf();
    const finish = (isPiped = false) => {
      const isEmpty = command.words.length + command.outputs.length === 0;
      if (isEmpty) return;
      this.commands.push(command);
      command = { ...commandOf(), pipedFrom: isPiped ? command : undefined };
    };

    while (!this.#closes(closer)) {
      if (this.#take(BLANKS_OR_COMMENT)) continue;
      if (this.#take(OPENING)) {
        finish();
        this.#readSubshell(")");
        continue;
      }
      const redirection = this.#take(REDIRECTION);
      const separator = redirection ? undefined : this.#take(SEPARATOR);
      if (redirection) this.#readRedirection(redirection, command, closer);
      else if (separator) finish(separator === "|" || separator === "|&");
      else command.words.push(this.#readWord(closer));
      if (separator === "\n") this.#readHereDocuments();
    }
    finish();
  }

  #readSubshell(closer: string): void {
    if (++this.depth > MAX_DEPTH) this.#at = this.script.length;
    this.commands.push(commandOf("("));
    this.readCommands(closer);
    this.commands.push(commandOf(")"));
    this.depth--;
  }

  #readRedirection(operator: string, command: SimpleCommand, closer?: string): void {
    this.#take(BLANKS_OR_COMMENT);
    const start = this.#at;
    const word = this.#readWord(closer);
    if (operator.includes(">")) command.outputs.push(word);
    else if (/^\d?<<-?$/.test(operator)) {
      this.#hereDocuments.push({
        command,
        end: word,
        isExpanded: word === this.script.slice(start, this.#at),
      });
    } else command.inputs.push(word);
  }

  #readHereDocuments(): void {
    for (const { command, end, isExpanded } of this.#hereDocuments.splice(0)) {
      let text = "";
      for (let line; (line = this.#take(LINE))?.trim() !== end; text += line) {
        if (line) continue;
        this.isUnsure = true;
        break;
      }
      command.inputs.push(text);
      if (!isExpanded) continue;
      const inner = new Parser(text, this.budget, this.commands, this.depth + 1);
      inner.#readQuoted();
      this.isUnsure ||= inner.isUnsure;
    }
  }

  #readWord(closer?: string): string {
    let word = "";
    for (let next; (next = this.script[this.#at]) && next !== closer && !END_OF_WORD.test(next);) {
      if (this.#take(/"/y)) word += this.#readQuoted('"');
      else if (this.#take(/\$'/y)) word += this.#readQuoted("'");
      else if (this.#take(/'/y)) {
        word += this.#take(/[^']*/y);
        if (!this.#take(/'/y)) this.isUnsure = true;
      } else word += this.#readPiece(PLAIN_TEXT);
    }
    return word;
  }

  /** Text in which escapes and substitutions still work. */
  #readQuoted(closer?: string): string {
    let text = "";
    while (!this.#closes(closer)) text += this.#readPiece(QUOTED_TEXT);
    return text;
  }

  #readPiece(ordinary: RegExp): string {
    const escape = this.#take(ESCAPE);
    if (escape) return escape.slice(1).replace(/\r?\n/, "");
    const substitution = this.#take(/\$\(|`/y);
    if (!substitution) return this.#take(ordinary)!;
    this.#readSubshell(substitution === "`" ? "`" : ")");
    // Its value is as unknown as a variable's.
    return "$OUTPUT";
  }

  /** Whether the closer or the end of the script is next. It takes the closer. */
  #closes(closer?: string): boolean {
    if (this.#at >= this.script.length) {
      this.isUnsure ||= closer !== undefined;
      return true;
    }
    if (this.script[this.#at] !== closer) return false;
    this.#at++;
    return true;
  }

  #take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at;
    const text = pattern.exec(this.script)?.[0];
    if (text === undefined) return undefined;
    if (pattern !== BLANKS_OR_COMMENT) this.budget.spend();
    this.#at += text.length;
    return text;
  }
}
