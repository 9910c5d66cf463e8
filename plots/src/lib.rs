//! How a simulation is shown, shared by the command line and the page. There is no Kubernetes rule here.
//!
//! A [`Figure`] says what to plot; [`svg`] draws it, and so does the command line, in characters. A [`Stack`] and
//! [`sweep_svg`] are the same for a sweep over replica counts.

mod axis;
pub mod csv;
mod figure;
mod printable;
mod stack;
mod summary;
mod svg;
#[cfg(test)]
mod tests;

pub use axis::{Axis, elapsed};
pub use figure::{Curve, Figure, Lane, Panel};
pub use stack::{Layer, Place, Stack};
pub use summary::{figures, gist, verdict};
pub use svg::{svg, sweep_svg};

/// How many points to ask for: about one for each pixel of a plot's width.
pub const POINTS: u32 = 800;
