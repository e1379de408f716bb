// CodeMirror, set up for Flecs Script.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { setDiagnostics } from "@codemirror/lint";
import { EditorState } from "@codemirror/state";
import { Decoration, EditorView, MatchDecorator, ViewPlugin, keymap, lineNumbers } from "@codemirror/view";
import { h } from "../../../crates/remote/inspector/dom.js";
import { TOKEN, classOf } from "../../../crates/remote/inspector/editor.js";

const tokens = new MatchDecorator({ regexp: new RegExp(TOKEN), decoration: (match) => Decoration.mark({ class: classOf(match) }) });

const colours = ViewPlugin.define((view) => ({
  marks: tokens.createDeco(view),
  update(update) {
    this.marks = tokens.updateDeco(update, this.marks);
  },
}), { decorations: (plugin) => plugin.marks });

const theme = EditorView.theme({
  "&": { height: "100%" },
  "&.cm-focused": { outline: "0" },
  ".cm-scroller": { font: "var(--mono)", scrollbarWidth: "thin" },
  ".cm-content": { caretColor: "var(--ink)" },
  ".cm-gutters": { border: "0", background: "var(--page)", color: "var(--dim)", paddingLeft: "6px" },
  ".cm-tooltip": { border: "1px solid var(--line)", background: "var(--raised)" },
  ".cm-lintRange-error": { backgroundImage: "none", textDecoration: "underline wavy var(--error)" },
  ".comment": { color: "var(--dim)" },
  ".string": { color: "var(--good)" },
  ".keyword": { color: "var(--keyword)" },
  ".type": { color: "var(--accent)" },
  ".numeral": { color: "var(--warning)" },
});

/** Left to the browser, typing over a selection copies its colours into inline styles, which the policy refuses. */
const typingOver = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== "insertText" || !data || view.state.selection.main.empty) return false;
    view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

export class Code {
  // The inspector's keys must not fire while one types.
  element = h("div", { class: "source", onkeydown: (event) => event.stopPropagation() });

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.extensions = [
      lineNumbers(), history(), keymap.of([...defaultKeymap, ...historyKeymap]), colours, theme, typingOver,
      EditorView.contentAttributes.of({ "aria-label": "Code" }),
      EditorView.updateListener.of((update) => update.docChanged && onChange()),
    ];
    // In a shadow root, CodeMirror adopts its style sheet, and needs no inline one that the policy would refuse.
    const root = this.element.attachShadow({ mode: "open" });
    this.view = new EditorView({ root, parent: root });
  }

  get text() {
    return this.view.state.doc.toString();
  }

  /** Starts on another text, which is no edit. @param {string} doc */
  open(doc) {
    this.view.setState(EditorState.create({ doc, extensions: this.extensions }));
  }

  /** Edits as the user would, so that it can be undone. @param {(text: string) => string} change */
  edit(change) {
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert: change(this.text) } });
  }

  /** @param {import("../../../crates/remote/inspector/editor.js").Problem | undefined} problem */
  mark(problem) {
    const { state } = this.view;
    const diagnostics = (problem ? [problem] : []).map(({ line, column, message }) => {
      const { from: start, text } = state.doc.line(Math.max(1, Math.min(line, state.doc.lines)));
      const from = start + [...text].slice(0, column - 1).join("").length;
      return { from, to: state.wordAt(from)?.to ?? from, message, severity: /** @type {const} */ ("error") };
    });
    this.view.dispatch(setDiagnostics(state, diagnostics));
  }
}
