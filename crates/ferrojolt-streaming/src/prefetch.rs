//! Reads tiles on a thread of its own, ahead of need.

use crate::Pack;
use ferrojolt::Shape;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, OnceLock, Weak};

/// A tile that is read once, by whichever thread gets to it first.
pub(crate) struct Fetch {
    pack: Pack,
    number: usize,
    outcome: OnceLock<Result<Shape, String>>,
}

impl Fetch {
    pub fn new(pack: &Pack, number: usize) -> Arc<Self> {
        Arc::new(Self { pack: pack.clone(), number, outcome: OnceLock::new() })
    }

    pub fn ready(&self) -> Option<&Result<Shape, String>> {
        self.outcome.get()
    }

    /// Reads the tile, or waits for the thread that is reading it.
    pub fn finish(&self) -> &Result<Shape, String> {
        self.outcome.get_or_init(|| self.pack.load(self.number).map_err(|error| error.to_string()))
    }
}

/// The thread starts with the first request, and ends when this is dropped.
#[derive(Default)]
pub(crate) struct Prefetcher(Option<Sender<Weak<Fetch>>>);

impl Prefetcher {
    /// A request lapses when its `Fetch` is dropped, so the queue never works for a place left behind.
    pub fn request(&mut self, fetch: &Arc<Fetch>) {
        let queue = self.0.get_or_insert_with(|| {
            let (queue, requests) = channel::<Weak<Fetch>>();
            let serve = move || {
                for fetch in requests.iter().filter_map(|request| request.upgrade()) {
                    fetch.finish();
                }
            };
            // Without the thread, sending fails, and each tile is read when it is needed.
            let _ = std::thread::Builder::new().name("ferrojolt-prefetch".into()).spawn(serve);
            queue
        });
        let _ = queue.send(Arc::downgrade(fetch));
    }
}
