//! Which colliders touch now, and who has been told.

use bevy::prelude::*;
use ferrojolt::BodyId;
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Touch {
    pub colliders: [Entity; 2],
    pub bodies: [Entity; 2],
    /// For each side, the target of its start, which is owed an end.
    pub told: [Option<Entity>; 2],
}

/// It names entities, since a removed body no longer has one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Touches {
    /// The lower id is first.
    pub contacts: BTreeMap<[BodyId; 2], Vec<Touch>>,
    /// The sensor is first.
    pub overlaps: BTreeMap<[BodyId; 2], [Entity; 2]>,
}

impl Touches {
    pub fn map_entities(&mut self, map: &impl Fn(Entity) -> Entity) {
        for touch in self.contacts.values_mut().flatten() {
            let all = touch
                .colliders
                .iter_mut()
                .chain(&mut touch.bodies)
                .chain(touch.told.iter_mut().flatten());
            all.for_each(|entity| *entity = map(*entity));
        }
        self.overlaps.values_mut().for_each(|pair| *pair = pair.map(map));
    }
}
