//! Memory and last words for the C++ in WebAssembly, where it has no C library.

use std::alloc::{Layout, alloc, dealloc, handle_alloc_error, realloc};
use std::ffi::{CStr, c_char};

/// A block's layout lies just before it, in a head as long as its alignment.
fn layout(size: usize, alignment: usize) -> Layout {
    let head = alignment.max(size_of::<Layout>());
    Layout::from_size_align(size.saturating_add(head), head).expect("a block is under 2 GiB")
}

/// # Safety
/// `start` must be null, or just allocated with `layout`.
unsafe fn hand_out(start: *mut u8, layout: Layout) -> *mut u8 {
    if start.is_null() {
        handle_alloc_error(layout);
    }
    // SAFETY: the head is part of the allocation, has room for a layout, and ends aligned.
    unsafe {
        let block = start.add(layout.align());
        block.cast::<Layout>().sub(1).write(layout);
        block
    }
}

/// # Safety
/// `block` must be live, and from [`hand_out`].
unsafe fn take_back(block: *mut u8) -> (*mut u8, Layout) {
    // SAFETY: this undoes `hand_out`.
    unsafe {
        let layout = block.cast::<Layout>().sub(1).read();
        (block.sub(layout.align()), layout)
    }
}

#[unsafe(no_mangle)]
extern "C" fn fj_host_allocate(size: usize, alignment: usize) -> *mut u8 {
    let layout = layout(size, alignment);
    // SAFETY: with its head, no block is empty.
    unsafe { hand_out(alloc(layout), layout) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn fj_host_reallocate(block: *mut u8, size: usize) -> *mut u8 {
    // SAFETY: the shim passes a live block of ours, and the new layout has the same alignment.
    unsafe {
        let (start, old) = take_back(block);
        let new = layout(size, old.align());
        hand_out(realloc(start, old, new.size()), new)
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn fj_host_free(block: *mut u8) {
    if !block.is_null() {
        // SAFETY: the shim passes a live block of ours, and does not use it again.
        unsafe {
            let (start, layout) = take_back(block);
            dealloc(start, layout);
        }
    }
}

/// A panic does not unwind here, and its hook is where a page shows errors.
#[unsafe(no_mangle)]
unsafe extern "C" fn fj_host_fail(text: *const c_char) -> ! {
    // SAFETY: the shim passes a string that ends in a zero.
    panic!("Jolt: {}", unsafe { CStr::from_ptr(text) }.to_string_lossy());
}
