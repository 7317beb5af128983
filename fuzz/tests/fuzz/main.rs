//! Short runs of each fuzzer, and a test for each fault that they have found.

mod attached;
mod findings;
mod history;
mod importers;
mod short_runs;
