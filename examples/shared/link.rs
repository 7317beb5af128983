//! One direction of a simulated network, which delays, reorders and loses packets.

use fastrand::Rng;

/// In ticks.
pub const LONGEST_DELAY: usize = 6;

pub struct Link<T> {
    rng: Rng,
    /// Each with the tick in which it arrives.
    in_flight: Vec<(usize, T)>,
}

impl<T> Link<T> {
    pub fn new(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), in_flight: Vec::new() }
    }

    /// One in five is lost.
    pub fn send(&mut self, now: usize, packet: T) {
        if self.rng.u8(..5) > 0 {
            self.in_flight.push((now + self.rng.usize(3..=LONGEST_DELAY), packet));
        }
    }

    pub fn receive(&mut self, now: usize) -> Vec<T> {
        self.in_flight.extract_if(.., |(due, _)| *due <= now).map(|(_, packet)| packet).collect()
    }
}
