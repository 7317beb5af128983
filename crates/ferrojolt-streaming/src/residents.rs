//! The objects that are in memory, who counts on them, and their bodies.

use crate::catalogue::{Catalogue, Supply};
use crate::prefetch::Prefetcher;
use ferrojolt::glam::DVec3;
use ferrojolt::{BodyId, PhysicsWorld, Shape};
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

/// The two ways to count on an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    InWorld,
    InMemory,
}

impl Need {
    pub const BOTH: [Self; 2] = [Self::InWorld, Self::InMemory];
}

pub(crate) struct Resident {
    supply: Supply,
    pub body: Option<BodyId>,
    /// By `Need`. Whoever needs it in the world needs it in memory too.
    pub counts: [u32; 2],
    /// By `Need`: the time of its latest entry in `released`.
    released_at: [Option<f64>; 2],
}

impl Resident {
    pub fn is_needed(&self, need: Need) -> bool {
        self.counts[need as usize] > 0
    }

    /// The shape, if it has been read.
    pub fn shape(&self) -> Option<&Shape> {
        match &self.supply {
            Supply::Given(shape) => Some(shape),
            Supply::Read(fetch) => fetch.ready()?.as_ref().ok(),
        }
    }
}

/// All changes to the world happen in the order of slots and never depend on the prefetch thread,
/// so streaming keeps a simulation reproducible.
#[derive(Default)]
pub(crate) struct Residents {
    pub by_slot: HashMap<u32, Resident>,
    pub slot_of_body: BTreeMap<BodyId, u32>,
    /// Needed in the world, and perhaps not there.
    wanted: BTreeSet<u32>,
    /// When a count fell to zero, oldest first. An entry is void if the count has risen since.
    released: VecDeque<(f64, u32, Need)>,
    prefetcher: Prefetcher,
    /// Simulated seconds.
    pub clock: f64,
    pub loads: u64,
    pub unloads: u64,
    pub stalls: u64,
}

impl Residents {
    pub fn acquire(&mut self, slot: u32, need: Need, catalogue: &Catalogue) {
        let resident = self.by_slot.entry(slot).or_insert_with(|| {
            let supply = catalogue.supply(slot);
            if let (Supply::Read(fetch), Need::InMemory) = (&supply, need) {
                self.prefetcher.request(fetch);
            }
            Resident { supply, body: None, counts: [0; 2], released_at: [None; 2] }
        });
        resident.counts[need as usize] += 1;
        if need == Need::InWorld && resident.body.is_none() {
            self.wanted.insert(slot);
        }
    }

    pub fn release(&mut self, slot: u32, need: Need) {
        let Some(resident) = self.by_slot.get_mut(&slot) else { return };
        resident.counts[need as usize] -= 1;
        let now = Some(self.clock);
        if !resident.is_needed(need)
            && resident.released_at[need as usize].replace(self.clock) != now
        {
            self.released.push_back((self.clock, slot, need));
        }
    }

    /// Unloads what nothing has needed for `delay` seconds.
    pub fn expire(&mut self, world: &mut PhysicsWorld, delay: f64) {
        let mut bodies = Vec::new();
        let deadline = self.clock - delay;
        while let Some((time, slot, need)) = self.released.pop_front_if(|entry| entry.0 <= deadline)
        {
            let Some(resident) = self.by_slot.get_mut(&slot) else { continue };
            let latest = resident.released_at[need as usize].take_if(|at| *at == time).is_some();
            if latest && !resident.is_needed(need) {
                bodies.extend(resident.body.take());
                if need == Need::InMemory {
                    self.by_slot.remove(&slot);
                }
            }
        }
        self.remove_bodies(world, bodies);
    }

    fn remove_bodies(&mut self, world: &mut PhysicsWorld, mut bodies: Vec<BodyId>) {
        self.unloads += bodies.len() as u64;
        for body in &bodies {
            self.slot_of_body.remove(body);
        }
        // The user may have removed one.
        bodies.retain(|&body| world.contains_body(body));
        if !bodies.is_empty() {
            world.remove_bodies_without_waking(&bodies).expect("the ids are live and distinct");
        }
    }

    /// Takes every body out of the world. Those that are needed return with the next `load`.
    pub fn unload_all(&mut self, world: &mut PhysicsWorld) {
        for (&slot, resident) in &mut self.by_slot {
            if resident.body.take().is_some() {
                self.wanted.insert(slot);
            }
        }
        self.remove_bodies(world, self.slot_of_body.keys().copied().collect());
    }

    /// Forgets an object that is leaving the level, and returns its body.
    pub fn evict(&mut self, slot: u32) -> Option<BodyId> {
        let body = self.by_slot.remove(&slot)?.body?;
        self.slot_of_body.remove(&body);
        self.unloads += 1;
        Some(body)
    }

    /// Forgets failed reads, so that they are tried again.
    pub fn retry(&mut self, catalogue: &Catalogue) {
        for (&slot, resident) in &mut self.by_slot {
            if resident.shape().is_none() {
                resident.supply = catalogue.supply(slot);
            }
        }
    }

    /// Puts all that is needed into the world, and returns what could not be, with the cause.
    pub fn load(
        &mut self,
        world: &mut PhysicsWorld,
        catalogue: &Catalogue,
        origin: DVec3,
    ) -> Vec<(u32, String)> {
        let (mut ready, mut failed) = (Vec::new(), Vec::new());
        for slot in std::mem::take(&mut self.wanted) {
            let Some(resident) = self.by_slot.get(&slot) else { continue };
            if !resident.is_needed(Need::InWorld) || resident.body.is_some() {
                continue;
            }
            let shape = match &resident.supply {
                Supply::Given(shape) => Ok(shape),
                Supply::Read(fetch) => {
                    self.stalls += u64::from(fetch.ready().is_none());
                    fetch.finish().as_ref()
                }
            };
            match shape {
                Ok(shape) => {
                    ready.push((slot, shape.clone(), catalogue.body_settings(slot, origin)))
                }
                Err(cause) => failed.push((slot, cause.clone())),
            }
        }
        if !ready.is_empty() {
            // A batch is all or nothing. If it fails, find out one by one which are to blame.
            let batch =
                world.create_bodies(ready.iter().map(|(_, shape, settings)| (shape, *settings)));
            for (place, (slot, shape, settings)) in ready.iter().enumerate() {
                let body = match &batch {
                    Ok(bodies) => Ok(bodies[place]),
                    Err(_) => world.create_body(shape, settings),
                };
                match body {
                    Ok(body) => self.install(*slot, body),
                    Err(error) => failed.push((*slot, error.to_string())),
                }
            }
        }
        self.wanted.extend(failed.iter().map(|(slot, _)| slot));
        failed
    }

    fn install(&mut self, slot: u32, body: BodyId) {
        self.by_slot.entry(slot).and_modify(|resident| resident.body = Some(body));
        self.slot_of_body.insert(body, slot);
        self.loads += 1;
    }
}
