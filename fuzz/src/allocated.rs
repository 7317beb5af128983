//! Catches a reader that asks for memory out of proportion to its input.

use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use std::alloc::System;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const FREE_BYTES: usize = 1 << 20;
const BYTES_PER_BYTE: usize = 200;

/// All that Rust has allocated so far, whether or not it was freed.
pub fn bytes() -> usize {
    ALLOCATOR.stats().bytes_allocated
}

/// Checks what was allocated since `start`, for an input of `size` bytes.
#[track_caller]
pub fn check(start: usize, size: usize) {
    // The count is the whole process's, which tests share with each other.
    if std::thread::current().name() == Some("main") {
        let allocated = bytes() - start;
        assert!(allocated <= FREE_BYTES + BYTES_PER_BYTE * size, "{allocated} bytes for {size}");
    }
}
