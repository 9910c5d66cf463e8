/** A finding as an underline, and what shows on hover. */

import type { Diagnostic } from "@codemirror/lint";
import type { Text } from "@codemirror/state";

export type Mark = {
  from: number;
  to: number;
  severity: "error" | "warning" | "info";
  rule: string;
  message: string;
  fix: string;
  /** The finding's place in the report, if its fix is mechanical. */
  index?: number;
};

export function diagnostic(mark: Mark, text: Text, apply: (finding: number) => void): Diagnostic {
  const { severity, rule, message, fix, index } = mark;
  const from = Math.min(mark.from, text.length);
  return {
    from,
    // A whole block in waves cannot be read.
    to: Math.max(from, Math.min(mark.to, text.lineAt(from).to)),
    severity,
    message,
    renderMessage: () => {
      const box = document.createElement("div");
      box.append(line("rule", `${severity === "info" ? "note" : severity} · ${rule}`), line("message", message));
      if (fix) {
        box.append(line("fix", fix));
      }
      return box;
    },
    actions: index === undefined ? [] : [{ name: "Apply", apply: () => apply(index) }],
  };
}

function line(kind: string, text: string): HTMLElement {
  return Object.assign(document.createElement("div"), { className: `finding-${kind}`, textContent: text });
}
