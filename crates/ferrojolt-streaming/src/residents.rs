//! The objects that are in memory, who counts on them, and their bodies.

use crate::catalogue::{Catalogue, Supply};
use crate::prefetch::Prefetcher;
use ferrojolt::glam::DVec3;
use ferrojolt::streamed::{self, ObjectNote};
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
    /// As its body's note has it: since when, by the clock, nothing has needed it in the world.
    idle_since: Option<f64>,
    /// The time of its latest entry in `released`.
    released_at: Option<f64>,
}

impl Resident {
    fn new(supply: Supply) -> Self {
        Self { supply, body: None, counts: [0; 2], idle_since: None, released_at: None }
    }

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

/// Changes to the world follow from what is needed and what the world's notes say, and never from the
/// prefetch thread or from what is in memory. So streaming keeps a simulation reproducible.
#[derive(Default)]
pub(crate) struct Residents {
    pub by_slot: HashMap<u32, Resident>,
    pub slot_of_body: BTreeMap<BodyId, u32>,
    /// Needed in the world, and perhaps not there.
    wanted: BTreeSet<u32>,
    /// Those that may have become needed in the world, or stopped being so, since the last update.
    unnoted: Vec<u32>,
    /// The bits of each `idle_since`, which sort as it does, and the slot. An entry may be out of date.
    idle: BTreeSet<(u64, u32)>,
    /// The age at which one was last needed in memory, oldest first. An entry may be out of date.
    released: VecDeque<(f64, u32)>,
    prefetcher: Prefetcher,
    /// The number of the streamer's lease.
    pub level: u32,
    /// Simulated seconds. A restore takes the clock back, and not the age.
    pub clock: f64,
    age: f64,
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
            Resident::new(supply)
        });
        resident.counts[need as usize] += 1;
        if need == Need::InWorld && resident.body.is_none() {
            self.wanted.insert(slot);
        } else if need == Need::InWorld && resident.idle_since.is_some() {
            self.unnoted.push(slot);
        }
    }

    pub fn release(&mut self, slot: u32, need: Need) {
        let Some(resident) = self.by_slot.get_mut(&slot) else { return };
        resident.counts[need as usize] -= 1;
        if resident.is_needed(need) {
            return;
        }
        if need == Need::InWorld {
            self.unnoted.push(slot);
        } else if resident.released_at.replace(self.age) != Some(self.age) {
            self.released.push_back((self.age, slot));
        }
    }

    pub fn pass_time(&mut self, seconds: f64) {
        self.clock += seconds;
        self.age += seconds;
    }

    /// Does nothing to an object that has no body.
    fn set_idle(
        &mut self,
        world: &mut PhysicsWorld,
        catalogue: &Catalogue,
        slot: u32,
        idle_since: Option<f64>,
    ) {
        let Some(resident) = self.by_slot.get_mut(&slot) else { return };
        let Some((body, digest)) = resident.body.zip(catalogue.digest(slot)) else { return };
        resident.idle_since = idle_since;
        self.idle.extend(idle_since.map(|time| (time.abs().to_bits(), slot)));
        // It fails only if the user has removed the body.
        _ = streamed::note_object(
            world,
            body,
            ObjectNote { level: self.level, object: slot, digest, idle_since },
        );
    }

    /// Call once the counts of an update are complete.
    pub fn note_needs(&mut self, world: &mut PhysicsWorld, catalogue: &Catalogue) {
        while let Some(slot) = self.unnoted.pop() {
            let Some(resident) = self.by_slot.get(&slot) else { continue };
            let is_idle = !resident.is_needed(Need::InWorld);
            if is_idle != resident.idle_since.is_some() {
                self.set_idle(world, catalogue, slot, is_idle.then_some(self.clock));
            }
        }
    }

    /// Starts the wait of those that are idle again.
    pub fn renew(&mut self, world: &mut PhysicsWorld, catalogue: &Catalogue, slots: &[u32]) {
        for &slot in slots {
            if self.by_slot.get(&slot).is_some_and(|resident| resident.idle_since.is_some()) {
                self.set_idle(world, catalogue, slot, Some(self.clock));
            }
        }
    }

    /// Unloads what nothing has needed for `delay` seconds.
    pub fn expire(&mut self, world: &mut PhysicsWorld, delay: f64) {
        let mut bodies = Vec::new();
        let is_over = |&&(time, _): &&(u64, u32)| f64::from_bits(time) <= self.clock - delay;
        while let Some(&(time, slot)) = self.idle.first().filter(is_over) {
            self.idle.pop_first();
            let is_current =
                |resident: &&mut Resident| resident.idle_since == Some(f64::from_bits(time));
            bodies.extend(
                self.by_slot.get_mut(&slot).filter(is_current).and_then(|it| it.body.take()),
            );
        }
        self.remove_bodies(world, bodies);

        let mut still_in_world = Vec::new();
        while let Some((time, slot)) =
            self.released.pop_front_if(|entry| entry.0 <= self.age - delay)
        {
            let Some(resident) = self.by_slot.get_mut(&slot) else { continue };
            let latest = resident.released_at.take_if(|at| *at == time).is_some();
            if !latest || resident.is_needed(Need::InMemory) {
                continue;
            }
            if resident.body.is_some() {
                resident.released_at = Some(self.age);
                still_in_world.push((self.age, slot));
            } else {
                self.by_slot.remove(&slot);
            }
        }
        self.released.extend(still_in_world);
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
        idle_since: Option<f64>,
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
                    Ok(body) => {
                        self.install(*slot, body);
                        self.set_idle(world, catalogue, *slot, idle_since);
                        self.unnoted.extend(idle_since.map(|_| slot));
                        self.loads += 1;
                    }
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
    }

    /// After a restore: takes the bodies that the world has notes of for its own, and forgets the others.
    pub fn adopt(
        &mut self,
        world: &mut PhysicsWorld,
        catalogue: &Catalogue,
        notes: Vec<(BodyId, ObjectNote)>,
    ) {
        for slot in std::mem::take(&mut self.slot_of_body).into_values() {
            self.by_slot.entry(slot).and_modify(|resident| resident.body = None);
        }
        self.wanted.clear();
        self.idle.clear();
        self.unnoted.clear();
        let mut strays = Vec::new();
        for (body, ObjectNote { object: slot, digest, idle_since, .. }) in notes {
            let is_known = catalogue.digest(slot) == Some(digest)
                && self.by_slot.get(&slot).is_none_or(|resident| resident.body.is_none());
            let (true, Ok(view)) = (is_known, world.body(body)) else {
                strays.push(body);
                continue;
            };
            let resident = self.by_slot.entry(slot).or_insert_with(|| {
                self.released.push_back((self.age, slot));
                Resident {
                    released_at: Some(self.age),
                    ..Resident::new(Supply::Given(view.shape().clone()))
                }
            });
            resident.idle_since = idle_since;
            self.idle.extend(idle_since.map(|time| (time.abs().to_bits(), slot)));
            self.unnoted.push(slot);
            self.install(slot, body);
        }
        // Their objects have left the level since.
        self.remove_bodies(world, strays);
    }
}
