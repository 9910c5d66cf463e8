//! What stands around the editor and the views.

mod alert;
mod gallery;
mod pane_switch;
mod release_picker;
mod saved_work;
mod share_button;
mod splitter;
mod stale_notice;
mod toast_bar;
mod view_tabs;

pub(super) use alert::Alert;
pub(super) use gallery::Gallery;
pub(super) use pane_switch::PaneSwitch;
pub(super) use release_picker::ReleasePicker;
pub(super) use saved_work::SavedWork;
pub(super) use share_button::ShareButton;
pub(super) use splitter::Splitter;
pub(super) use stale_notice::StaleNotice;
pub(super) use toast_bar::ToastBar;
pub(super) use view_tabs::ViewTabs;
