use plotters::style::RGBColor;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Theme {
    #[default]
    Light,
    Dark,
}

/// The page's colours. The runs' stay distinct under the common kinds of colour blindness.
pub(super) struct Palette {
    pub(super) surface: RGBColor,
    pub(super) text: RGBColor,
    pub(super) muted: RGBColor,
    pub(super) grid: RGBColor,
    pub(super) bad: RGBColor,
    pub(super) runs: [RGBColor; 3],
    /// For the parts of a stack, which are drawn faint.
    pub(super) layers: [RGBColor; 6],
}

impl Theme {
    pub(super) fn palette(self) -> Palette {
        let rgb = |hex: u32| RGBColor((hex >> 16) as u8, (hex >> 8) as u8, hex as u8);
        let [surface, text, muted, grid, bad, runs @ ..] = match self {
            Self::Light => [0xffffff, 0x1b212b, 0x586273, 0xe4e7ec, 0xb3261e, 0x1f5bc4, 0xe08a00, 0x009e73],
            Self::Dark => [0x1a2029, 0xe3e7ee, 0x9ca7b8, 0x303947, 0xff9189, 0x82b1ff, 0xedbd5c, 0x3fbf95],
        }
        .map(rgb);
        let layers = [0x56b4e9, 0xcc79a7, 0xd9c22b, 0x8073d9, 0xd55e00, 0x8c96a5].map(rgb);
        Palette { surface, text, muted, grid, bad, runs, layers }
    }
}
