//! Smooth motion between fixed steps.

use crate::physics::Physics;
use crate::registry::Register;
use crate::rollback::catch_up;
use crate::schedule::{AddStage, Stage};
use crate::seen::Place;
use bevy::ecs::system::{SystemChangeTick, SystemParam};
use bevy::prelude::*;

/// Shows a body between its last two poses, so that it moves smoothly at any
/// frame rate.
///
/// From `Update` on its `Transform` is the blend, which is at most one step behind; move a following
/// camera there. In the fixed schedules it is the simulated pose. Writing it still teleports the body.
///
/// An [animated](crate::RigidBody::Animated) body that you move outside the fixed schedules keeps the
/// `Transform` that you wrote. Only its `GlobalTransform` is the blend, and so in step with its cargo.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Debug, PartialEq)]
pub struct TransformInterpolation;

/// A step outside the fixed schedules has nothing to be blended over.
#[derive(Resource, Default)]
pub(crate) struct InFixedLoop(pub bool);

/// Puts in the simulated poses before the fixed schedules, and the blends after them.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Showing {
    Simulated,
    Blended,
}

pub(crate) fn plugin(app: &mut App) {
    use RunFixedMainLoopSystems::{AfterFixedMainLoop, BeforeFixedMainLoop};
    let systems = (
        (catch_up, unblend).chain().in_set(BeforeFixedMainLoop).in_set(Showing::Simulated),
        blend.in_set(AfterFixedMainLoop).in_set(Showing::Blended),
    );
    app.component::<TransformInterpolation>()
        .init_resource::<InFixedLoop>()
        .add_systems(RunFixedMainLoop, systems)
        .add_stage(Stage::Settle, settle);
}

#[derive(SystemParam)]
struct Blended<'w, 's> {
    physics: ResMut<'w, Physics>,
    transforms: Query<'w, 's, &'static mut Transform>,
    in_loop: ResMut<'w, InFixedLoop>,
    now: SystemChangeTick,
}

fn unblend(mut bodies: Blended) {
    bodies.in_loop.0 = true;
    bodies.show(|[_, after]| after);
}

fn blend(mut bodies: Blended, time: Res<Time<Fixed>>) {
    bodies.in_loop.0 = false;
    let share = time.overstep_fraction();
    bodies.show(|[from, to]| (from.0.lerp(to.0, share), from.1.slerp(to.1, share)));
}

impl Blended<'_, '_> {
    /// Leaves alone what the user has written since, and marks the rest as not the user's.
    fn show(&mut self, choose: impl Fn([Place; 2]) -> Place) {
        let Physics { seen, ticks, .. } = self.physics.bypass_change_detection();
        ticks.shown = Some(self.now.this_run());
        let blends = std::mem::take(&mut seen.blends);
        for &(entity, places) in &blends {
            let (Some(own), Ok(mut transform)) =
                (seen.get_mut(entity).filter(|own| own.blends), self.transforms.get_mut(entity))
            else {
                continue;
            };
            let (translation, rotation) = choose(places);
            if transform.translation == own.transform.translation {
                (transform.translation, own.transform.translation) = (translation, translation);
            }
            if transform.rotation == own.transform.rotation {
                (transform.rotation, own.transform.rotation) = (rotation, rotation);
            }
        }
        seen.blends = blends;
    }
}

/// Before each step: a body that the step does not move stays where it is.
fn settle(mut physics: ResMut<Physics>) {
    physics.bypass_change_detection().seen.blends.clear();
}
