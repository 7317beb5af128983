//! Signals as a sampling profiler sends them.
//!
//! This is no part of the library: `tests/core/threads.rs` includes it.
#![allow(unsafe_code)]

use std::sync::atomic::{AtomicU32, Ordering};
use std::{fs, mem, process, ptr};

pub static HANDLED: AtomicU32 = AtomicU32::new(0);

extern "C" fn count(_: libc::c_int) {
    HANDLED.fetch_add(1, Ordering::Relaxed);
}

/// Without `SA_RESTART`, so that a signal ends whatever wait its thread is in.
pub fn install_handler() {
    // SAFETY: all zeros are an action without flags, and the handler only touches an atomic.
    let result = unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = count as *const () as usize;
        libc::sigaction(libc::SIGURG, &action, ptr::null_mut())
    };
    assert_eq!(result, 0);
}

pub fn signal_every_thread() {
    for task in fs::read_dir("/proc/self/task").unwrap() {
        let thread: libc::c_long = task.unwrap().file_name().to_str().unwrap().parse().unwrap();
        let process = libc::c_long::from(process::id().cast_signed());
        // SAFETY: it reaches this process alone, where the signal is handled or ignored.
        unsafe { libc::syscall(libc::SYS_tgkill, process, thread, libc::SIGURG) };
    }
}
