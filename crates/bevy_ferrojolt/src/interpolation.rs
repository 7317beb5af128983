//! Smooth motion between fixed steps.

use crate::sync::Seen;
use bevy::prelude::*;

/// Shows a dynamic or kinematic body between its last two poses, so that it moves smoothly at any
/// frame rate.
///
/// From `Update` on its `Transform` is the blend, which is at most one step behind; move a following
/// camera there. In the fixed schedules it is the simulated pose. Writing it still teleports the body.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Component, Default, Debug, PartialEq)]
#[require(Blend)]
pub struct TransformInterpolation;

/// The translation and rotation before and after the last step, if that moved the body.
#[derive(Component, Clone, Default)]
pub(crate) struct Blend(pub Option<[(Vec3, Quat); 2]>);

/// A step outside the fixed schedules has nothing to be blended over.
#[derive(Resource, Default)]
pub(crate) struct InFixedLoop(pub bool);

pub(crate) fn install(app: &mut App) {
    use RunFixedMainLoopSystems::{AfterFixedMainLoop, BeforeFixedMainLoop};
    let systems = (restore.in_set(BeforeFixedMainLoop), blend.in_set(AfterFixedMainLoop));
    app.init_resource::<InFixedLoop>().add_systems(RunFixedMainLoop, systems);
}

type Blended<'w, 's> = Query<'w, 's, (&'static Blend, &'static mut Transform, &'static mut Seen)>;

fn restore(bodies: Blended, mut in_loop: ResMut<InFixedLoop>) {
    in_loop.0 = true;
    show(bodies, |[_, after]| after);
}

fn blend(bodies: Blended, mut in_loop: ResMut<InFixedLoop>, time: Res<Time<Fixed>>) {
    in_loop.0 = false;
    let share = time.overstep_fraction();
    show(bodies, |[from, to]| (from.0.lerp(to.0, share), from.1.slerp(to.1, share)));
}

/// Leaves alone what the user has written since, and marks the rest as not the user's.
fn show(mut bodies: Blended, choose: impl Fn([(Vec3, Quat); 2]) -> (Vec3, Quat)) {
    for (blend, mut transform, mut seen) in &mut bodies {
        let Some((translation, rotation)) = blend.0.map(&choose) else { continue };
        if transform.translation == seen.transform.translation {
            (transform.translation, seen.transform.translation) = (translation, translation);
        }
        if transform.rotation == seen.transform.rotation {
            (transform.rotation, seen.transform.rotation) = (rotation, rotation);
        }
    }
}

/// Before each step: a body that the step does not move stays where it is.
pub(crate) fn settle(mut blends: Query<&mut Blend>) {
    blends.iter_mut().filter(|blend| blend.0.is_some()).for_each(|mut blend| blend.0 = None);
}
