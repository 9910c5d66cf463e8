/** How the editor looks. Style sheets stop at its shadow root, and the variables of css/tokens.css pass through. */

import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const tint = (colour: string, percent: number): string =>
  `color-mix(in srgb, var(--${colour}) ${percent}%, transparent)`;

/** Each severity has its own line and its own shape in the gutter. CodeMirror's are images, which the policy forbids. */
const SEVERITIES = [
  { name: "error", tone: "bad", line: "wavy", shape: "circle()" },
  { name: "warning", tone: "warn", line: "dashed", shape: "polygon(50% 0, 100% 100%, 0 100%)" },
  { name: "info", tone: "info", line: "dotted", shape: "inset(15%)" },
];

const severities = SEVERITIES.flatMap(({ name, tone, line, shape }) => [
  [`.cm-lintRange-${name}`, { backgroundImage: "none", textDecoration: `underline ${line} var(--${tone}) 1.5px` }],
  [`.cm-lint-marker-${name}`, { content: "normal", background: `var(--${tone})`, clipPath: shape }],
  [`.cm-diagnostic-${name}`, { "--tone": `var(--${tone})`, borderLeft: "3px solid var(--tone)" }],
]);

const button = {
  padding: "0.15rem 0.6rem",
  border: "1px solid var(--control)",
  borderRadius: "var(--radius)",
  background: "var(--surface)",
  color: "var(--text)",
  font: "inherit",
};

const frame = EditorView.theme({
  "&": { height: "100%", fontSize: "0.8125rem" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.6" },
  ".cm-content": { padding: "0.6rem 0", caretColor: "var(--text)" },
  ".cm-content ::selection": { background: tint("accent", 28) },
  ".cm-placeholder": { color: "var(--muted)" },
  ".cm-gutters": { border: "0", background: "var(--page)", color: "var(--muted)" },
  ".cm-lineNumbers .cm-gutterElement": { padding: "0 0.6rem 0 0" },
  ".cm-activeLine": { background: tint("accent", 7) },
  ".cm-activeLineGutter": { background: tint("accent", 7), color: "var(--text)" },
  "&.cm-focused .cm-matchingBracket, .cm-searchMatch": { background: tint("accent", 20) },
  ".cm-searchMatch-selected": { outline: "1px solid var(--accent)" },
  ".cm-specialChar": { color: "var(--bad)" },

  ".cm-gutter-lint": { width: "1.2rem" },
  ".cm-gutter-lint .cm-gutterElement": { padding: "0.35rem 0 0 0.45rem" },
  ".cm-lint-marker": { width: "0.6rem", height: "0.6rem" },
  ".cm-lintRange": { textUnderlineOffset: "0.25em", textDecorationSkipInk: "none" },
  ".cm-lintRange-active": { background: tint("accent", 20) },
  ".cm-tooltip": {
    maxWidth: "min(30rem, 90vw)",
    border: "1px solid var(--line)",
    borderRadius: "var(--radius)",
    background: "var(--surface)",
    boxShadow: "var(--shadow)",
  },
  ".cm-diagnostic": { padding: "0.5rem 0.75rem", fontFamily: "var(--sans)", overflowWrap: "anywhere" },
  ".finding-rule": { color: "var(--tone)", fontSize: "0.75rem", fontWeight: "600" },
  ".finding-fix": { marginTop: "0.25rem", color: "var(--muted)" },
  ".cm-diagnosticAction": {
    ...button,
    margin: "0.5rem 0 0",
    borderColor: "var(--accent)",
    background: "var(--accent)",
    color: "var(--on-accent)",
  },
  ...Object.fromEntries(severities),

  ".cm-panels": { background: "var(--surface)", color: "var(--text)", fontFamily: "var(--sans)" },
  ".cm-panels-top": { borderBottom: "1px solid var(--line)" },
  ".cm-panels-bottom": { borderTop: "1px solid var(--line)" },
  ".cm-panel.cm-panel-lint ul [aria-selected], .cm-panel.cm-panel-lint ul:focus [aria-selected]": {
    background: "var(--sunken)",
    color: "inherit",
  },
  ".cm-button, .cm-textfield": button,
  ".cm-panel [name=close]": { color: "inherit" },
  // A phone zooms in on smaller text.
  "@media (pointer: coarse)": { "&": { fontSize: "1rem" } },
});

const colours = HighlightStyle.define([
  { tag: tags.propertyName, color: "var(--code-key)" },
  { tag: tags.string, color: "var(--code-string)" },
  { tag: [tags.meta, tags.labelName, tags.typeName, tags.keyword], color: "var(--code-mark)" },
  { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
  { tag: tags.punctuation, color: "var(--muted)" },
]);

export const THEME: Extension = [frame, syntaxHighlighting(colours)];
