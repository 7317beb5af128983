//! The state of a body, which the other states contain.

use crate::body::{BodyMut, BodyView};
use crate::check::{Check, Checked, Verdict, require};
use crate::desc::body::{MotionType, Properties};
use crate::error::BodyError;
use crate::ffi::{ContactCache, Motion};
use crate::id::BodyId;
use crate::math::{Pose, Vec3};
use crate::world::PhysicsWorld;
use crate::world::ledger::Drive;
use glam::DVec3;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Deref;

/// All that a step changes in one body: its pose and velocities, the forces on it, its target, its wait
/// for sleep, and the contacts that the solver starts from. Its shape and settings are no part of it.
///
/// A body that is [given](BodyView::set_state) another's state goes on as that one does, for as long as
/// their surroundings are alike.
///
/// ```
/// # use ferrojolt::prelude::{math::*, *};
/// use ferrojolt::BodyState;
/// # let [mut server, mut client] = [(); 2].map(|()| PhysicsWorld::new(WorldSettings::default()).unwrap());
/// let (shape, settings) = (Shape::new_sphere(0.5)?, BodySettings::new_dynamic());
/// let (theirs, mine) = (server.create_body(&shape, &settings)?, client.create_body(&shape, &settings)?);
/// server.step(1.0 / 60.0)?;
///
/// let received = BodyState::from_bytes(&server.body(theirs)?.state().to_bytes())?;
/// client.body_mut(mine)?.set_state(&received)?;
/// assert_eq!(client.body(mine)?.pose(), server.body(theirs)?.pose());
/// # Ok::<(), ferrojolt::Error>(())
/// ```
#[derive(Clone)]
pub struct BodyState {
    /// Its contacts name it by this, and so count only for a body in the same slot.
    pub(crate) slot: u32,
    pub(crate) motion: Motion,
    /// The centre of mass of the shape that it had.
    pub(crate) center: Vec3,
    pub(crate) drive: Drive,
    pub(crate) contacts: Checked<ContactCache>,
    /// Whether the next step was to look for its contacts anew.
    pub(crate) is_disturbed: bool,
}

/// A state that has been found to suit the body in `slot`.
pub(super) struct Correction<'a> {
    slot: u32,
    motion: Motion,
    state: &'a BodyState,
}

impl BodyState {
    /// Its position and rotation.
    pub fn pose(&self) -> Pose {
        self.motion.pose(self.center.as_dvec3())
    }

    /// Of its centre of mass, in m/s.
    pub fn linear_velocity(&self) -> Vec3 {
        self.motion.raw().linear_velocity.into()
    }

    /// In rad/s.
    pub fn angular_velocity(&self) -> Vec3 {
        self.motion.raw().angular_velocity.into()
    }

    /// Whether it is awake.
    pub fn is_active(&self) -> bool {
        self.motion.is_active()
    }
}

impl fmt::Debug for BodyState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BodyState")
            .field("pose", &self.pose())
            .field("linear_velocity", &self.linear_velocity())
            .field("angular_velocity", &self.angular_velocity())
            .field("is_active", &self.is_active())
            .finish_non_exhaustive()
    }
}

impl PhysicsWorld {
    fn center_in_shape(&self, slot: u32) -> Vec3 {
        self.ledger.record(slot).build.shape.facts().solid.center.as_vec3()
    }

    pub(super) fn body_state(&self, slot: u32) -> BodyState {
        BodyState {
            slot,
            motion: self.raw.save_motions(&[slot])[0],
            center: self.center_in_shape(slot),
            drive: self.ledger.drive(slot),
            contacts: self.raw.contacts_of(slot),
            is_disturbed: self.ledger.disturbed.is_stale(slot),
        }
    }

    /// For the body in `slot`, once it has `properties`.
    pub(super) fn plan_correction<'a>(
        &self,
        slot: u32,
        properties: &Properties,
        state: &'a BodyState,
    ) -> Verdict<Correction<'a>> {
        let motion_type = properties.motion_type;
        let may_be_driven = state.drive == Drive::Free || motion_type == MotionType::Kinematic;
        let rule = "Kinematic, for a state with a target";
        require(may_be_driven, "motion_type", format_args!("{motion_type:?}"), rule)?;
        if let Drive::Towards(target) = state.drive {
            target.check()?;
        }
        // With another shape, as when it crouches, it is the origin that must be in the same place.
        let (mut raw, offset) = (*state.motion.raw(), self.center_in_shape(slot) - state.center);
        if offset != Vec3::ZERO {
            let offset = state.pose().rotation.as_dquat() * offset.as_dvec3();
            raw.center_of_mass = (DVec3::from(raw.center_of_mass) + offset).into();
        }
        Ok(Correction { slot, motion: Motion::new(raw, properties)?, state })
    }

    pub(super) fn plan_own_correction<'a>(
        &self,
        slot: u32,
        state: &'a BodyState,
    ) -> Verdict<Correction<'a>> {
        self.plan_correction(slot, &self.ledger.record(slot).build.properties, state)
    }

    pub(super) fn correct(&mut self, corrections: &[Correction]) {
        let (slots, motions): (Vec<u32>, Vec<Motion>) =
            corrections.iter().map(|correction| (correction.slot, correction.motion)).unzip();
        let place = |motion: &Motion| (motion.raw().center_of_mass, motion.raw().rotation);
        let before = self.raw.save_motions(&slots);
        let moves =
            corrections.iter().zip(&before).filter(|(new, old)| place(&new.motion) != place(old));
        let mut moved: Vec<u32> = moves.map(|(correction, _)| correction.slot).collect();
        moved.sort_unstable();
        if !moved.is_empty() {
            self.raw.wake_around(&moved);
            self.raw.restore_motions(&slots, &motions);
            self.raw.wake_around(&moved);
            moved.iter().for_each(|&slot| self.refit_joints(slot, false));
        }
        // Last, as waking starts the wait for sleep again.
        self.raw.restore_motions(&slots, &motions);

        for &Correction { slot, motion, state } in corrections {
            // Otherwise no step would look at what a sleeper touches.
            if !motion.is_active() && moved.binary_search(&slot).is_ok() {
                self.ledger.disturbed.insert(slot);
            }
            self.take_contacts(slot, (slot == state.slot).then_some(&state.contacts));
            self.ledger.set_drive(slot, state.drive);
            self.note_teleport(slot);
        }
        for &Correction { slot, motion, state } in corrections {
            if motion.is_active()
                && (state.is_disturbed || state.center != self.center_in_shape(slot))
            {
                self.ledger.disturbed.insert(slot);
            }
        }
    }

    /// They hold even where one of the two bodies is new here, or has just been changed.
    fn take_contacts(&mut self, slot: u32, contacts: Option<&Checked<ContactCache>>) {
        let pairs = contacts.iter().flat_map(|contacts| &contacts.pairs);
        for body in pairs.flat_map(|pair| pair.bodies).chain([slot]) {
            if self.ledger.get(body).is_some() && self.ledger.disturbed.is_stale(body) {
                self.raw.replace_contacts_of(body, None);
                self.ledger.disturbed.refreshed.insert(body);
            }
        }
        self.raw.replace_contacts_of(slot, contacts);
    }
}

impl<W: Deref<Target = PhysicsWorld>> BodyView<W> {
    /// All that a step changes in it. A character, vehicle or ragdoll has more, in a state of its own.
    ///
    /// The first state that is read or set after a step takes time in proportion to the world's contacts.
    pub fn state(&self) -> BodyState {
        self.world.body_state(self.slot)
    }
}

impl BodyMut<'_> {
    /// Makes it go on from `state`, which may be of another world. If that moves it, it wakes what it
    /// touched and touches, so give bodies that touch to [`PhysicsWorld::set_states`] together. Its
    /// [`contacts`](crate::Body::contacts) and events follow in the next step.
    ///
    /// # Errors
    /// [`BodyError::InvalidValue`] if its settings rule the state out, as a static body's do a velocity.
    pub fn set_state(&mut self, state: &BodyState) -> Result<(), BodyError> {
        let id = self.id();
        self.world.set_states([(id, state)])
    }
}

impl PhysicsWorld {
    /// [`set_state`](BodyView::set_state) for several bodies at once, which then do not wake each other.
    ///
    /// # Errors
    /// As for one, or if a body is named twice. No body is changed then.
    pub fn set_states<'a>(
        &mut self,
        states: impl IntoIterator<Item = (BodyId, &'a BodyState)>,
    ) -> Result<(), BodyError> {
        let (mut corrections, mut places) = (Vec::new(), BTreeMap::new());
        for (id, state) in states {
            let body = self.body(id)?;
            let is_new = places.insert(body.slot, body.position()).is_none();
            require(is_new, "id", id, "named only once")?;
            corrections.push(self.plan_own_correction(body.slot, state)?);
        }
        self.correct(&corrections);
        for (slot, before) in places {
            if BodyView::new(&*self, slot).position() != before {
                self.note_character_teleport(slot);
            }
        }
        Ok(())
    }
}
