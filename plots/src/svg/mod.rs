//! Reports as SVG images that stand alone. They have no script, style sheet or link, and a report's text stays text.

mod palette;
mod pen;
mod sheet;
mod simulation;
mod sweep;

pub use simulation::svg;
pub use sweep::sweep_svg;
