/** What the editor does. */

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { lintGutter, lintKeymap } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
} from "@codemirror/view";
import { THEME } from "./theme.ts";
import { WRAPPING } from "./wrapping.ts";

export const SETUP: Extension = [
  lintGutter(),
  lineNumbers(),
  highlightActiveLine(),
  highlightActiveLineGutter(),
  highlightSpecialChars(),
  history(),
  indentOnInput(),
  bracketMatching(),
  search({ top: true }),
  yaml(),
  placeholder("Paste manifests here, or drop files on the page."),
  keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap, indentWithTab]),
  EditorState.tabSize.of(2),
  WRAPPING,
  EditorView.contentAttributes.of({ "aria-label": "Manifests", tabindex: "0" }),
  // A dropped file becomes a tab of its own.
  EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length), beforeinput: typeOver }),
  THEME,
];

/** Left to replace coloured text itself, Chromium writes a style attribute, and reports a breach of the policy. */
function typeOver({ inputType, data }: InputEvent, view: EditorView): boolean {
  if (inputType !== "insertText" || !data || view.composing || view.state.selection.main.empty) {
    return false;
  }
  view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
  return true;
}
