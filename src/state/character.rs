//! The state of a character.

use super::BodyState;
use crate::character::{CharacterMut, CharacterView};
use crate::desc::character::{CharacterRecord, Ground};
use crate::error::BodyError;
use crate::id::BodyId;
use crate::math::Vec3;
use crate::world::PhysicsWorld;
use std::ops::Deref;

/// All that moving changes in a character: the [state of its body](BodyState), its ground, and its jump
/// or fall. Its shape and settings are no part of it.
///
/// The ground is named by its [shared bits](BodyId::to_shared_bits).
#[derive(Clone, Debug)]
pub struct CharacterState {
    pub(crate) body: BodyState,
    pub(crate) flight: Vec3,
    pub(crate) drift: Vec3,
    pub(crate) velocity: Vec3,
    pub(crate) ground: Option<Ground>,
}

impl CharacterState {
    /// That of its body, which has its pose.
    pub fn body(&self) -> &BodyState {
        &self.body
    }

    /// How fast its last move took it, in m/s.
    pub fn linear_velocity(&self) -> Vec3 {
        self.velocity
    }
}

impl<W: Deref<Target = PhysicsWorld>> CharacterView<W> {
    /// All that moving changes in it.
    pub fn state(&self) -> CharacterState {
        let CharacterRecord { settings: _, flight, drift, velocity, ground } = *self.record();
        CharacterState { body: self.world.body_state(self.slot), flight, drift, velocity, ground }
    }
}

impl CharacterMut<'_> {
    /// Makes it go on from `state`, which may be of another world. Unlike a teleport, this keeps it on
    /// the ground that the state has, so it can jump at once.
    ///
    /// # Errors
    /// Those of a [body's](crate::BodyView::set_state).
    pub fn set_state(&mut self, state: &CharacterState) -> Result<(), BodyError> {
        let CharacterState { ref body, flight, drift, velocity, ground } = *state;
        let correction = self.world.plan_own_correction(self.slot, body)?;
        self.world.correct(&[correction]);
        let (settings, world) = (self.record().settings, self.world.ledger.tag);
        *self.record_mut() = CharacterRecord { settings, flight, drift, velocity, ground: None };
        let here = |ground: Ground| Ground { body: BodyId { world, ..ground.body }, ..ground };
        self.world.set_ground(self.slot, ground.map(here));
        Ok(())
    }
}
