mod ffi;

use compare::scenes::{Body, Joint, Primitive, SWING, TWIST};
use compare::{Engine, Quat, Vec3};
use oxijolt::prelude::*;

include!("../../same_names.rs");

struct Oxijolt {
    world: PhysicsWorld,
    poses: Vec<oxijolt::BodyPose>,
}

impl Engine for Oxijolt {
    same_names!();

    fn restore(bytes: &[u8]) -> Shape {
        ffi::restore_own(bytes)
    }

    fn new(max_bodies: u32) -> Self {
        Self { world: world_for(max_bodies, 2), poses: Vec::new() }
    }

    fn join(&mut self, [first, second]: [BodyId; 2], joint: &Joint) {
        let anchor = joint.anchor.to_array();
        let Some(axis) = joint.axis else {
            let settings = oxijolt::PointConstraintSettings::new(anchor.into());
            self.world.create_constraint(first, second, &settings).unwrap();
            return;
        };
        let [axis, up] = [axis, Vec3::Y].map(<[f32; 3]>::from);
        let settings =
            oxijolt::SwingTwistConstraintSettings::new(anchor.into(), axis.into(), up.into())
                .half_cone_angles(SWING, SWING)
                .twist_limits(-TWIST, TWIST);
        self.world.create_constraint(first, second, &settings).unwrap();
    }

    fn step(&mut self) {
        assert!(self.world.step(compare::STEP).unwrap().is_complete());
    }

    fn read_poses(&mut self) -> usize {
        self.world.active_body_poses_into(&mut self.poses);
        self.poses.len()
    }
}

fn main() {
    compare::work::run::<Oxijolt>();
}
