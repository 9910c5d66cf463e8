//! The `podfit` binary, run as a user runs it.

mod baseline;
mod check;
mod config;
mod diff;
mod fix;
mod formats;
mod frozen;
mod hpa;
mod inputs;
mod numa;
mod plugins;
#[cfg(unix)]
mod rendering;
mod repository;
mod resize;
mod rules;
mod run;
#[cfg(unix)]
mod shipped;
mod simulate;
mod spillover;
mod terminal;
mod vpa;
