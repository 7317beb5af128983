//! The features that hang on a world's bodies, and all that each must do to keep in step with it.
//!
//! A feature implements [`Attachment`] in its own folder and joins the list at the end of this file.
//! The compiler then asks for every duty, and for its section of a snapshot.

use crate::character::Characters;
use crate::check::{Check, Verdict};
use crate::desc::Point;
use crate::error::WorldError;
use crate::joint::Joints;
use crate::math::{Pose, RVec3};
use crate::pairs::Pairs;
use crate::ragdoll::Ragdolls;
use crate::snapshot::v1::Output;
use crate::soft_body::SoftBodies;
use crate::state::Corrections;
use crate::streamed::Streamed;
use crate::vehicle::Vehicles;
use crate::world::PhysicsWorld;
use crate::world::ledger::{Build, Drive};

/// No method has a default: a feature with nothing to do says so.
pub(crate) trait Attachment {
    /// All that the ledger and Jolt hold of the feature. The default is a world without it.
    type Saved: Clone + Default;
    /// What a shift of the origin works out before anything changes.
    type Shift;

    fn after_step(world: &mut PhysicsWorld, collision_step_time: f32);
    /// Whether the body in `slot` may become `build`.
    fn check_body(world: &PhysicsWorld, slot: u32, build: &Build) -> Verdict;
    /// Before the body in `slot` is removed.
    fn detach(world: &mut PhysicsWorld, slot: u32);
    fn plan_shift(world: &PhysicsWorld, offset: RVec3) -> Verdict<Self::Shift>;
    /// After the bodies have moved.
    fn shift(world: &mut PhysicsWorld, shift: Self::Shift);
    fn save(world: &PhysicsWorld) -> Self::Saved;
    /// Before the bodies are restored: takes out of Jolt all that points at them.
    fn release_bodies(world: &mut PhysicsWorld);
    /// After the bodies are restored. The feature's own part of the ledger is still the old one.
    fn restore(world: &mut PhysicsWorld, saved: &Self::Saved);
    fn hash(saved: &Self::Saved, out: &mut Output);
}

macro_rules! attachments {
    ($($name:ident: $feature:ty,)*) => {
        /// The features' part of a snapshot.
        #[derive(Clone, Default)]
        pub(crate) struct Attached {
            $(pub $name: <$feature as Attachment>::Saved,)*
        }

        impl Attached {
            pub fn hash(&self, out: &mut Output) {
                $(
                    out.fold();
                    <$feature>::hash(&self.$name, out);
                )*
            }
        }

        impl PhysicsWorld {
            pub(crate) fn attachments_after_step(&mut self, collision_step_time: f32) {
                $(<$feature>::after_step(self, collision_step_time);)*
            }

            /// Whether a body may become `build` and stay the character or vehicle that it is.
            pub(crate) fn check_role(&self, slot: u32, build: &Build) -> Verdict {
                $(<$feature>::check_body(self, slot, build)?;)*
                Ok(())
            }

            pub(crate) fn detach(&mut self, slot: u32) {
                $(<$feature>::detach(self, slot);)*
            }

            /// Returns the call that makes the shift.
            fn plan_shift(&self, offset: RVec3) -> Verdict<impl FnOnce(&mut Self) + use<>> {
                $(let $name = <$feature>::plan_shift(self, offset)?;)*
                Ok(move |world: &mut Self| {
                    $(<$feature>::shift(world, $name);)*
                })
            }

            pub(crate) fn save_attached(&self) -> Attached {
                Attached { $($name: <$feature>::save(self),)* }
            }

            pub(crate) fn release_bodies(&mut self) {
                $(<$feature>::release_bodies(self);)*
            }

            pub(crate) fn restore_attached(&mut self, saved: &Attached) {
                $(<$feature>::restore(self, &saved.$name);)*
            }
        }
    };
}

impl PhysicsWorld {
    /// Makes `new_origin` the origin, by moving everything the other way. Nothing wakes.
    ///
    /// `f32` resolves a millimetre only within 8 km, so a large single-precision world calls this as
    /// the player travels. It takes time in proportion to the number of bodies.
    pub fn shift_origin(&mut self, new_origin: RVec3) -> Result<(), WorldError> {
        let (origin, offset) = (Point("new_origin", new_origin).checked()?, -new_origin);
        let shift_attachments = self.plan_shift(offset)?;
        let slots: Vec<u32> = self.ledger.slots().collect();
        self.raw.shift_origin(&slots, origin)?;

        self.ledger.touching.shift(offset);
        for slot in slots {
            self.note_teleport(slot);
            if let Drive::Towards(target) = self.ledger.drive(slot) {
                let position = target.position + offset;
                self.ledger.set_drive(slot, Drive::Towards(Pose { position, ..target }));
            }
        }
        shift_attachments(self);
        Ok(())
    }
}

attachments! {
    joints: Joints,
    characters: Characters,
    vehicles: Vehicles,
    ragdolls: Ragdolls,
    soft_bodies: SoftBodies,
    pairs: Pairs,
    streamed: Streamed,
    corrections: Corrections,
}
