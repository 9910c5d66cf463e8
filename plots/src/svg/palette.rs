//! The page's light colours. Those of the runs stay distinct under the common kinds of colour blindness.

use plotters::style::RGBColor;

pub(super) const SURFACE: RGBColor = rgb(0xffffff);
pub(super) const TEXT: RGBColor = rgb(0x1b212b);
pub(super) const MUTED: RGBColor = rgb(0x586273);
pub(super) const GRID: RGBColor = rgb(0xe4e7ec);
pub(super) const BAD: RGBColor = rgb(0xb3261e);
pub(super) const RUNS: [RGBColor; 3] = [rgb(0x1f5bc4), rgb(0xe08a00), rgb(0x009e73)];
/// For the parts of a stack under a run's line, which are drawn faint.
pub(super) const LAYERS: [RGBColor; 6] =
    [rgb(0x56b4e9), rgb(0xcc79a7), rgb(0xd9c22b), rgb(0x8073d9), rgb(0xd55e00), rgb(0x8c96a5)];
/// For a sweep.
pub(super) const RUNGS: [RGBColor; 6] = [RUNS[0], RUNS[1], RUNS[2], rgb(0x8a5cc2), rgb(0x56b4e9), rgb(0x8c6d31)];

const fn rgb(hex: u32) -> RGBColor {
    let [_, red, green, blue] = hex.to_be_bytes();
    RGBColor(red, green, blue)
}
