//! A span for each phase of a step, with the feature `tracing`.

use super::callback::{Guarded, PendingPanic};
use std::cell::Cell;

#[cfg(feature = "tracing")]
type Span = tracing::span::EnteredSpan;
#[cfg(not(feature = "tracing"))]
type Span = ();

/// A subscriber is the caller's code, and may panic.
pub(super) struct PhaseSpans(Guarded<Cell<Option<Span>>>);

impl PhaseSpans {
    pub fn new() -> Self {
        Self(Guarded::new(Cell::new(None)))
    }

    /// Leaves the last. The number is a place in `FjStats::phase_seconds`.
    pub fn enter(&self, phase: u32) {
        self.0.run(|current| {
            current.take();
            current.set(span_of(phase));
        });
    }

    pub fn finish(self) -> PendingPanic {
        self.0.run(|current| current.set(None));
        self.0.finish()
    }
}

#[cfg(feature = "tracing")]
fn span_of(phase: u32) -> Option<Span> {
    use tracing::info_span;
    let span = match phase {
        0 => info_span!("vehicles"),
        1 => info_span!("contacts"),
        2 => info_span!("islands"),
        3 => info_span!("solver"),
        4 => info_span!("sweeps"),
        5 => info_span!("sleep"),
        _ => info_span!("soft_bodies"),
    };
    Some(span.entered())
}

#[cfg(not(feature = "tracing"))]
fn span_of(_: u32) -> Option<Span> {
    None
}
