//! Finds the components that were written, several times faster than the filter `Changed`.

use bevy::ecs::change_detection::Tick;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::ArchetypeFilter;
use bevy::ecs::system::{SystemChangeTick, SystemParam};
use bevy::prelude::*;

/// So many ticks are compared at once.
const RUN: usize = 64;

#[derive(SystemParam)]
pub(crate) struct Written<'w, 's, C: Component, F: ArchetypeFilter + 'static = ()> {
    /// A disabled entity still places its descendants.
    all: Query<'w, 's, (Entity, Ref<'static, C>, Has<Disabled>), F>,
    now: SystemChangeTick,
}

impl<C: Component, F: ArchetypeFilter> Written<'_, '_, C, F> {
    /// Those since the system last ran.
    pub fn for_each(&self, visit: impl FnMut(Entity, &C)) {
        self.for_each_but(None, visit);
    }

    /// Leaves out those that were last written at `own`.
    pub fn for_each_but(&self, own: Option<Tick>, mut visit: impl FnMut(Entity, &C)) {
        let (last_run, this_run) = (self.now.last_run(), self.now.this_run());
        let own = own.unwrap_or(last_run);
        let counts = |tick: Tick| (tick != own) & tick.is_newer_than(last_run, this_run);
        // It fails if a disabling component is stored in a sparse set.
        let Ok(tables) = self.all.contiguous_iter() else {
            let written = self.all.iter().filter(|(_, value, _)| counts(value.last_changed()));
            return written.for_each(|(entity, value, _)| visit(entity, &value));
        };
        for (entities, values, _) in tables {
            for (run, ticks) in values.changed_ticks_slice().chunks(RUN).enumerate() {
                if ticks.iter().fold(false, |any, &tick| any | counts(tick)) {
                    let written = (run * RUN..).zip(ticks).filter(|&(_, &tick)| counts(tick));
                    written.for_each(|(row, _)| visit(entities[row], &values[row]));
                }
            }
        }
    }
}
