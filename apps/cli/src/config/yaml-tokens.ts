// The parser is fed one lexeme at a time, so that a resource that is too large is refused before the rest is read.
import { DOCUMENT_LIMITS, pastJsonLimit } from "@signalbox/model";
import { CST, Lexer, type LineCounter, Parser } from "yaml";

export const MAX_DOCUMENTS = 100_000;
/** No key or value needs more, with its anchor, its tag and its punctuation. The exact count comes later. */
const LEXEMES_PER_VALUE = 8;
/** The parser's stack also holds the document, a list of resources, and the scalar in hand. */
const MAX_STACK = DOCUMENT_LIMITS.depth + 3;
const LAYOUT = new Set<CST.TokenType | null>(["space", "newline", "comment"]);

/** `offset` is a place in the text. */
export type Refuse = (offset: number, cause: string) => never;

/** Which item is being read, if the document is a list. */
function itemNumber([, root]: CST.Token[]): number {
  const isList = root?.type === "block-seq" || (root?.type === "flow-collection" && root.start.source === "[");
  return isList ? root.items.length : 0;
}

/** Leaves out the lines that are blank or only a comment. The parser would keep each, at some hundred bytes. */
function* withoutEmptyLines(text: string, onSkip: (length: number) => void): Generator<string> {
  /** The start of the line, for as long as it is only layout. */
  let held: string[] | undefined = [];
  for (const lexeme of new Lexer().lex(text)) {
    if (held && lexeme === "\n") onSkip(held.splice(0).join("").length + 1);
    else if (held && LAYOUT.has(CST.tokenType(lexeme))) held.push(lexeme);
    else {
      if (held) yield* held;
      yield lexeme;
      held = lexeme === "\n" ? [] : undefined;
    }
  }
}

export function* limitedTokens(text: string, lines: LineCounter, refuse: Refuse): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  let resource = { document: parser.stack[0], item: 0, offset: 0, lexemes: 0 };
  let documents = 0;
  function skipLine(length: number): void {
    parser.offset += length;
    lines.addNewLine(parser.offset);
  }
  for (const lexeme of withoutEmptyLines(text, skipLine)) {
    const { offset, stack } = parser;
    for (const token of parser.next(lexeme)) {
      if (token.type === "document") documents++;
      yield token;
    }
    const item = itemNumber(stack);
    if (stack[0] !== resource.document || item !== resource.item)
      resource = { document: stack[0], item, offset, lexemes: 0 };
    // A list's last comma, and an empty document at either end, are no resource.
    if (Math.max(documents, item) > MAX_DOCUMENTS + 2) refuse(offset, `more than ${MAX_DOCUMENTS} documents`);
    if (stack.length > MAX_STACK) refuse(offset, `the document ${pastJsonLimit(DOCUMENT_LIMITS, "depth")}`);
    if (!LAYOUT.has(CST.tokenType(lexeme)) && ++resource.lexemes > LEXEMES_PER_VALUE * DOCUMENT_LIMITS.values)
      refuse(resource.offset, `the document ${pastJsonLimit(DOCUMENT_LIMITS, "values")}`);
  }
  yield* parser.end();
}
