//! Keeps glibc from handing freed memory back, only to fault it in again page by page.
//!
//! An extraction allocates and frees arrays of a few megabytes at every step. With glibc's defaults, page faults are
//! about a quarter of its time, and half of it for a region of millions of voxels.

#![allow(unsafe_code, reason = "the allocator can be tuned only through its C interface")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::c_int;

/// Arrays up to this size come from the heap and are reused. It is the most that glibc accepts.
const LARGEST_REUSED: c_int = 32 << 20;
/// The heap grows by this much address space at a time. None of it is memory until it is touched.
const GROWTH: c_int = 128 << 20;

pub(crate) fn tune() {
    // SAFETY: `mallopt` takes plain numbers. `sbrk(0)` only reads where the heap ends, and the advice given for the
    // part that was just added changes the size of its pages, not their contents or who owns them. The block is freed
    // once and never read. A call that fails leaves the defaults in place.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGEST_REUSED);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * GROWTH);
        libc::mallopt(libc::M_TOP_PAD, GROWTH);
        let start = libc::sbrk(0);
        libc::free(std::hint::black_box(libc::malloc(1 << 20)));
        libc::madvise(start, libc::sbrk(0).addr().saturating_sub(start.addr()), libc::MADV_HUGEPAGE);
    }
}

/// The system's allocator, asking for huge pages for the large blocks that lie outside the start of the heap.
struct HugePages;

#[global_allocator]
static ALLOCATOR: HugePages = HugePages;

fn advised(block: *mut u8, size: usize) -> *mut u8 {
    const HUGE_PAGE: usize = 2 << 20;
    const PAGE: usize = 4 << 10;
    if size >= 2 * HUGE_PAGE && !block.is_null() {
        let lead = block.addr() % PAGE;
        // SAFETY: the advice changes the size of the block's pages, not their contents, and may fail.
        unsafe { libc::madvise(block.wrapping_sub(lead).cast(), lead + size, libc::MADV_HUGEPAGE) };
    }
    block
}

// SAFETY: every call is passed on to `System` as it is, and so is its result.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        advised(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
