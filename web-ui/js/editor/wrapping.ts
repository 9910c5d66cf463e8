/** Wraps a long line under its own indentation. In the margin, the rest of it would read as a key of the document. */

import type { Extension, Range } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";

const HANG = 2;
/** In columns, so that a deep line still has room on a phone. */
const DEEPEST = 16;

const hanging = EditorView.decorations.of(({ state, viewport }) => {
  const lines: Range<Decoration>[] = [];
  for (let position = viewport.from; position <= viewport.to; ) {
    const line = state.doc.lineAt(position);
    const indent = Math.min(line.text.search(/[^ ]|$/) + HANG, DEEPEST);
    const style = `padding-left: calc(6px + ${indent}ch); text-indent: -${indent}ch`;
    lines.push(Decoration.line({ attributes: { style } }).range(line.from));
    position = line.to + 1;
  }
  return Decoration.set(lines);
});

// The placeholder is a box of its own, which would be indented again.
export const WRAPPING: Extension = [
  EditorView.lineWrapping,
  hanging,
  EditorView.theme({ ".cm-line > *": { textIndent: "0" } }),
];
