//! One component a file, named for what is on screen. Each view has a folder, and `parts` and `form` have what they share.

mod app;
mod autoscalers;
mod capacity;
mod check;
mod compare;
mod editor;
mod form;
mod numa;
mod open_view;
mod parts;
mod resize;
mod results;
mod shell;
#[cfg(all(test, target_arch = "wasm32"))]
mod tests;

pub use app::App;
