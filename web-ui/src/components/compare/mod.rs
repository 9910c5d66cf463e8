//! The Compare view: what applying the manifests does to a cluster that runs those under `before/`.

mod change_card;
mod headroom;
mod view;

pub(super) use view::Compare;
