//! Calls from the shim back into Rust.

use super::sys;
use std::any::Any;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

/// A sink that hands each run of results to `take`, which must be this crate's own code and not panic.
///
/// Whoever passes it to the shim must name the right `T`, and keep `take` alive for that call.
pub(super) fn sink<T, F: FnMut(&[T])>(take: &mut F) -> sys::FjSink {
    unsafe extern "C" fn forward<T, F: FnMut(&[T])>(
        context: *mut c_void,
        items: *const c_void,
        count: usize,
    ) {
        // SAFETY: `context` is the closure below, and the shim calls it on the calling thread alone.
        let take = unsafe { &mut *context.cast::<F>() };
        // SAFETY: the shim passes `count` items, at least one, of the type that its header names.
        take(unsafe { std::slice::from_raw_parts(items.cast(), count) });
    }
    sys::FjSink { take: Some(forward::<T, F>), context: std::ptr::from_mut(take).cast() }
}

/// The caller's code, and its first panic. C++ cannot unwind, so the panic waits until it has returned.
pub(super) struct Guarded<F> {
    code: F,
    panicked: AtomicBool,
    payload: Mutex<Option<Box<dyn Any + Send>>>,
}

impl<F> Guarded<F> {
    pub fn new(code: F) -> Self {
        Self { code, panicked: AtomicBool::new(false), payload: Mutex::new(None) }
    }

    /// `None` if the code panics, or has before.
    pub fn run<R>(&self, call: impl FnOnce(&F) -> R) -> Option<R> {
        if self.panicked.load(Ordering::Relaxed) {
            return None;
        }
        let payload = match catch_unwind(AssertUnwindSafe(|| call(&self.code))) {
            Ok(result) => return Some(result),
            Err(payload) => payload,
        };
        if self.panicked.swap(true, Ordering::Relaxed) {
            // Another thread was first. Dropping this payload could panic again.
            std::mem::forget(payload);
        } else {
            *self.payload.lock().unwrap_or_else(PoisonError::into_inner) = Some(payload);
        }
        None
    }

    pub fn code(&self) -> &F {
        &self.code
    }

    /// Lets the code run again.
    pub fn take_panic(&self) -> PendingPanic {
        if !self.panicked.load(Ordering::Relaxed) {
            return PendingPanic(None);
        }
        let payload = self.payload.lock().unwrap_or_else(PoisonError::into_inner).take();
        PendingPanic(payload.inspect(|_| self.panicked.store(false, Ordering::Relaxed)))
    }

    pub fn finish(self) -> PendingPanic {
        PendingPanic(self.payload.into_inner().unwrap_or_else(PoisonError::into_inner))
    }
}

#[must_use]
pub(crate) struct PendingPanic(Option<Box<dyn Any + Send>>);

impl PendingPanic {
    pub fn or(self, other: Self) -> Self {
        Self(self.0.or(other.0))
    }

    pub fn resume(self) {
        if let Some(payload) = self.0 {
            resume_unwind(payload);
        }
    }
}
