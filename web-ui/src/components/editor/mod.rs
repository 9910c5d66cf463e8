//! The left half: the files, and CodeMirror.

mod binding;
mod file_tabs;
mod pane;
mod source_editor;

pub(super) use pane::EditorPane;
