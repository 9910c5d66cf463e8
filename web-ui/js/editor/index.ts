/** CodeMirror, with a document and an undo history for each file. src/components/editor/binding.rs is the other end. */

import { isolateHistory, undo } from "@codemirror/commands";
import { setDiagnostics } from "@codemirror/lint";
import { Annotation, type ChangeSpec, EditorState, type TransactionSpec } from "@codemirror/state";
import { EditorView, type ViewUpdate } from "@codemirror/view";
import { diagnostic, type Mark } from "./marks.ts";
import { SETUP } from "./setup.ts";

/** Past this many characters, a text is handed over when the typing pauses and not at every key. */
const LONG_TEXT = 500_000;
const PAUSE_MILLISECONDS = 200;

/** On a change that the page made, and so need not be told of. */
const fromPage = Annotation.define<true>();

export class Editor {
  private readonly view: EditorView;
  /** The open file's entry is out of date: the view has its state. */
  private readonly files = new Map<string, EditorState>();
  private open: string | undefined;
  /** The file that the page changed last, unless something was typed since. */
  private written: string | undefined;
  private untold: { timer: number; isWhole: boolean } | undefined;
  private wasJoinable = false;
  private readonly lifetime = new AbortController();

  constructor(
    host: HTMLElement,
    private readonly onChange: (name: string, text: string, isWhole: boolean) => void,
    private readonly onApply: (finding: number) => void,
  ) {
    // In a document CodeMirror would add a style element, which the Content-Security-Policy forbids.
    const root = host.shadowRoot ?? host.attachShadow({ mode: "open" });
    this.view = new EditorView({ parent: root, root });
    const { signal } = this.lifetime;
    host.addEventListener("focusout", () => this.tell(), { signal });
    window.addEventListener("keydown", (event) => this.undoFromOutside(event, host), { signal });
  }

  write(name: string, text: string, joins: boolean): void {
    this.written = name;
    const state = name === this.open ? this.view.state : this.files.get(name);
    if (!state) {
      const extensions = [SETUP, EditorView.updateListener.of((update) => this.changed(update))];
      this.files.set(name, EditorState.create({ doc: text, extensions }));
      return;
    }
    const isolation = joins && this.wasJoinable ? [] : [isolateHistory.of(joins ? "before" : "full")];
    const annotations = [fromPage.of(true), ...isolation];
    const change: TransactionSpec = { changes: difference(state.doc.toString(), text), annotations };
    this.wasJoinable = joins;
    if (name === this.open) {
      this.view.dispatch(change);
    } else {
      this.files.set(name, state.update(change).state);
    }
  }

  close(name: string): void {
    this.files.delete(name);
  }

  show(name: string): void {
    const state = this.files.get(name);
    if (state && name !== this.open) {
      if (this.open !== undefined) {
        this.files.set(this.open, this.view.state);
      }
      this.open = name;
      this.view.setState(state);
      this.view.dispatch({ effects: EditorView.scrollIntoView(state.selection.main.head, { y: "center" }) });
    }
  }

  goTo(number: number, takesFocus: boolean): void {
    const { doc } = this.view.state;
    const line = doc.line(Math.max(1, Math.min(number, doc.lines)));
    const anchor = line.from + Math.max(0, line.text.search(/\S/));
    this.view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    // On a phone, the keyboard would cover the line.
    if (takesFocus && !matchMedia("(pointer: coarse)").matches) {
      this.view.focus();
    }
  }

  mark(marks: Mark[]): void {
    if (this.untold) {
      return;
    }
    const apply = (finding: number): void => {
      this.tell();
      this.onApply(finding);
    };
    const { state } = this.view;
    const diagnostics = marks.map((mark) => diagnostic(mark, state.doc, apply));
    this.view.dispatch(setDiagnostics(state, diagnostics));
  }

  destroy(): void {
    clearTimeout(this.untold?.timer);
    this.lifetime.abort();
    this.view.destroy();
  }

  private changed(update: ViewUpdate): void {
    if (!update.docChanged || update.transactions.every((transaction) => transaction.annotation(fromPage))) {
      return;
    }
    this.written = undefined;
    let isWhole = this.untold?.isWhole ?? false;
    update.changes.iterChangedRanges((from, to) => {
      isWhole ||= from === 0 && to === update.startState.doc.length;
    });
    clearTimeout(this.untold?.timer);
    this.wasJoinable = false;
    this.untold = { timer: setTimeout(() => this.tell(), PAUSE_MILLISECONDS), isWhole };
    if (update.state.doc.length <= LONG_TEXT || update.transactions.some((it) => it.isUserEvent("input.paste"))) {
      this.tell();
    }
  }

  private tell(): void {
    const { untold, open } = this;
    this.untold = undefined;
    if (untold && open !== undefined) {
      clearTimeout(untold.timer);
      this.onChange(open, this.view.state.doc.toString(), untold.isWhole);
    }
  }

  /** After Apply, the focus is among the results. */
  private undoFromOutside(event: KeyboardEvent, host: HTMLElement): void {
    const hasOwnUndo =
      event.target === host || (event.target as Element).matches("textarea, input:not([type=range], [type=checkbox])");
    if ((event.ctrlKey || event.metaKey) && !event.shiftKey && event.key === "z" && !hasOwnUndo) {
      event.preventDefault();
      this.undoLast();
    }
  }

  /** A control writes to the Scenario, which need not be the open file. */
  private undoLast(): void {
    const name = this.written;
    const state = name === undefined || name === this.open ? undefined : this.files.get(name);
    if (name === undefined || !state) {
      undo(this.view);
      return;
    }
    undo({
      state,
      dispatch: ({ state: undone }) => {
        this.files.set(name, undone);
        this.onChange(name, undone.doc.toString(), false);
      },
    });
  }
}

/** The one replacement that turns a text into another, so that the cursor and the scroll stay where they are. */
function difference(old: string, wanted: string): ChangeSpec {
  const most = Math.min(old.length, wanted.length);
  let start = 0;
  while (start < most && old[start] === wanted[start]) {
    start++;
  }
  let end = 0;
  while (end < most - start && old[old.length - 1 - end] === wanted[wanted.length - 1 - end]) {
    end++;
  }
  return { from: start, to: old.length - end, insert: wanted.slice(start, wanted.length - end) };
}
