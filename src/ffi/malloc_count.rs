//! Counts every allocation of the process, Jolt's and the C++ library's too, by standing in for glibc's.
//!
//! This is no part of the library: `tests/memory.rs` includes it.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicUsize, Ordering};

static CALLS: AtomicUsize = AtomicUsize::new(0);

pub fn so_far() -> usize {
    CALLS.load(Ordering::Relaxed)
}

macro_rules! counted {
    ($($name:ident($($argument:ident: $type:ty),*) calls $own:ident;)*) => {$(
        // SAFETY: glibc lets a program replace these, and the signature is its own.
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) -> *mut c_void {
            unsafe extern "C" {
                fn $own($($argument: $type),*) -> *mut c_void;
            }
            CALLS.fetch_add(1, Ordering::Relaxed);
            // SAFETY: it is the function that the caller meant.
            unsafe { $own($($argument),*) }
        }
    )*};
}

counted! {
    malloc(size: usize) calls __libc_malloc;
    calloc(count: usize, size: usize) calls __libc_calloc;
    realloc(block: *mut c_void, size: usize) calls __libc_realloc;
    aligned_alloc(alignment: usize, size: usize) calls __libc_memalign;
}

// SAFETY: as above.
#[unsafe(no_mangle)]
unsafe extern "C" fn posix_memalign(out: *mut *mut c_void, alignment: usize, size: usize) -> c_int {
    // SAFETY: the caller's promises cover the alignment, and that `out` can be written.
    let block = unsafe {
        *out = aligned_alloc(alignment, size);
        *out
    };
    if block.is_null() { libc::ENOMEM } else { 0 }
}
