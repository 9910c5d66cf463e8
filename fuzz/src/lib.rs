//! What the fuzz targets share. They reach policy-core only as a host does, and `make fuzz` runs them.

pub mod mutate;
mod podfit;
pub mod questions;

pub use podfit::{FILE, Podfit};

/// Defines a target whose input is text, and is mutated as such.
#[macro_export]
macro_rules! text_target {
    ($test:path) => {
        libfuzzer_sys::fuzz_target!(|bytes: &[u8]| $test(bytes));
        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
            $crate::mutate::mutate(data, size, most, seed)
        });
        libfuzzer_sys::fuzz_crossover!(|first: &[u8], second: &[u8], out: &mut [u8], seed: u32| {
            $crate::mutate::cross(first, second, out, seed)
        });
    };
}
