//! The module's allocator: talc, over a memory that grows in long steps. Each step is a system call in the host, and
//! only a long one can be backed by huge pages.

#![allow(unsafe_code, reason = "an allocator is given raw memory")]

use std::alloc::Layout;
use std::arch::wasm32::{memory_grow, memory_size};
use std::ptr::NonNull;

use talc::base::Talc;
use talc::base::binning::Binning;
use talc::cell::TalcSyncCell;
use talc::source::Source;
use talc::wasm::WasmBinning;

const PAGE: usize = 64 << 10;
const PAGES_PER_HUGE_PAGE: usize = (2 << 20) / PAGE;

#[global_allocator]
static HEAP: TalcSyncCell<Steps, WasmBinning> = TalcSyncCell::new_wasm(Steps { end: None });

#[derive(Debug)]
struct Steps {
    end: Option<NonNull<u8>>,
}

// SAFETY: `acquire` does not allocate.
unsafe impl Source for Steps {
    fn acquire<B: Binning>(talc: &mut Talc<Self, B>, layout: Layout) -> Result<(), ()> {
        // A page more than the layout needs is room for talc's own records.
        let (present, needed) = (memory_size::<0>(), (layout.size() + layout.align()).div_ceil(PAGE) + 1);
        let wanted = (present + needed).next_multiple_of(PAGES_PER_HUGE_PAGE);
        let new_end = wanted.checked_mul(PAGE).ok_or(())?;
        if memory_grow::<0>(wanted - present) == usize::MAX {
            return Err(());
        }
        let base = present * PAGE;
        // SAFETY: nothing else grows the memory, so the new pages are talc's alone, and follow its heap directly.
        talc.source.end = unsafe {
            match talc.source.end {
                Some(end) => Some(talc.extend(end, new_end as *mut u8)),
                None => talc.claim(base as *mut u8, new_end - base),
            }
        };
        Ok(())
    }
}
