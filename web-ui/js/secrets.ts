/** Takes Secrets out of a text that is about to be shared. Where in doubt, it takes too much. */

import { parser } from "@lezer/yaml";

type SyntaxNode = ReturnType<typeof parser.parse>["topNode"];
type Cut = { from: number; to: number; insert: string };

/** A kind, perhaps quoted, anchored, tagged or on the next line; or the field that only a Secret has. */
const SIGN =
  /(?:\b|\\n)kind[\\"']*\s*:\s*(?:(?:[&!]\S*|[|>][+-]?|#.*\n)\s*){0,3}[\\"']*[Ss]ecret(?:List)?\b|(?:\b|\\n)stringData[\\"']*\s*:/g;
/** Without one of these, it is a reference to a Secret, as in a Gateway. */
const PAYLOAD = /(?:\b|\\n)(?:data|stringData|items)[\\"']*\s*:/;
const DATA = /\b(?:data|stringData)["']?\s*:/;

const NOTE = "# A Secret was left out here.\n";
/** Valid in JSON and in YAML, so that a List stays one. */
const STUB = '{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "left-out"}}';

/** The text, and how many were taken out. */
export function withoutSecrets(text: string): [string, number] {
  let count = 0;
  const documents = text.split(/^(?=---(?:\s|$))/m).map((document) => {
    const cuts = cutsIn(document);
    count += cuts.length;
    let [rest, done] = ["", 0];
    for (const { from, to, insert } of cuts) {
      rest += document.slice(done, from) + insert;
      done = to;
    }
    return rest + document.slice(done);
  });
  return [documents.join(""), count];
}

/** In order, and none within another. */
function cutsIn(document: string): Cut[] {
  const signs = [...document.matchAll(SIGN)];
  if (signs.length === 0 || !PAYLOAD.test(document)) {
    return [];
  }
  const whole = { from: 0, to: document.length, insert: document.startsWith("---") ? `---\n${NOTE}` : NOTE };
  const tree = parser.parse(document);
  let [isBroken, hasDataOfNoKind] = [false, false];
  tree.iterate({
    enter: ({ type, node }) => {
      isBroken ||= type.isError;
      hasDataOfNoKind ||= type.name.endsWith("Mapping") && isDataOfNoKind(node, document);
    },
  });
  if (isBroken) {
    return [whole];
  }

  const cuts: Cut[] = [];
  for (const { index } of signs) {
    const isCut = index < (cuts.at(-1)?.to ?? 0);
    const cut = isCut ? undefined : cutAround(tree.resolveInner(index, 1), document, hasDataOfNoKind);
    if (cut === "whole") {
      return [whole];
    }
    if (cut) {
      while ((cuts.at(-1)?.to ?? 0) > cut.from) {
        cuts.pop();
      }
      cuts.push(cut);
    }
  }
  return cuts;
}

function cutAround(node: SyntaxNode, document: string, hasDataOfNoKind: boolean): Cut | "whole" | undefined {
  if (node.name === "Comment") {
    // Only part of the Secret may be commented out, such as its kind.
    const cut = holdingPayload({ ...commentsAround(node, document), insert: NOTE }, document);
    return (cut ? hasDataOfNoKind : DATA.test(document)) ? "whole" : cut;
  }
  const mapping = node.parent?.name === "Key" ? node.parent.parent?.parent : undefined;
  if (!mapping) {
    // A manifest inside a string.
    const scalar = node.name === "BlockLiteralContent" ? (node.parent ?? node) : node;
    return holdingPayload(replacing(scalar, '"left out"', document), document);
  }
  if (mapping.parent?.name === "Document") {
    return "whole";
  }
  // An alias brings in values from elsewhere in the document.
  const cut = replacing(mapping, STUB, document);
  const comments = /(?:\s*#.*)*/y;
  comments.lastIndex = cut.to;
  cut.to += comments.exec(document)?.[0].length ?? 0;
  return /[\s[{,]\*\w/.test(document.slice(cut.from, cut.to)) ? "whole" : holdingPayload(cut, document);
}

function isDataOfNoKind(mapping: SyntaxNode, document: string): boolean {
  const keys = mapping.getChildren("Pair").flatMap((pair) => pair.getChildren("Key"));
  const names = keys.map(({ from, to }) => document.slice(from, to).replace(/["']/g, ""));
  return names.includes("data") && !names.includes("kind");
}

function holdingPayload(cut: Cut, document: string): Cut | undefined {
  return PAYLOAD.test(document.slice(cut.from, cut.to)) ? cut : undefined;
}

function replacing({ from, to }: SyntaxNode, insert: string, document: string): Cut {
  return { from, to: from + document.slice(from, to).trimEnd().length, insert };
}

/** A comment with the lines of comments, and the blank ones, on each side of it. */
function commentsAround(comment: SyntaxNode, document: string): { from: number; to: number } {
  let from = comment.from;
  for (let end = document.lastIndexOf("\n", from); end > 0; ) {
    const start = document.lastIndexOf("\n", end - 1);
    if (!/^\s*(?:#|$)/.test(document.slice(start + 1, end))) {
      break;
    }
    [from, end] = [start + 1, start];
  }
  const following = /(?:\s*#.*)*\n?/y;
  following.lastIndex = comment.from;
  return { from, to: comment.from + (following.exec(document)?.[0].length ?? 0) };
}
