use compare::scenes::{Body, Joint, Primitive, SWING, TWIST};
use compare::{Engine, Quat, Vec3};
use ferrojolt::prelude::*;

include!("../../same_names.rs");

struct Ferrojolt {
    world: PhysicsWorld,
    poses: Vec<(BodyId, math::Pose)>,
    hits: Vec<Option<ferrojolt::Hit>>,
    /// The seconds of all steps, and those of them that more threads could share.
    total: f64,
    parallel: f64,
}

fn threads() -> u32 {
    std::env::var("THREADS").map_or(2, |threads| threads.parse().expect("a number of threads"))
}

impl Drop for Ferrojolt {
    fn drop(&mut self) {
        if threads() == 1 {
            println!("serial {}", 100.0 * (1.0 - self.parallel / self.total));
        }
    }
}

impl Engine for Ferrojolt {
    same_names!();

    fn restore(bytes: &[u8]) -> Shape {
        Shape::restore_binary_state(bytes).unwrap()
    }

    fn new(max_bodies: u32) -> Self {
        let world = world_for(max_bodies, threads());
        Self { world, poses: Vec::new(), hits: Vec::new(), total: 0.0, parallel: 0.0 }
    }

    fn step(&mut self) {
        assert!(self.world.step(compare::STEP).unwrap().is_complete());
        let times = self.world.stats().times;
        self.total += times.total.as_secs_f64();
        self.parallel += times.parallel.as_secs_f64();
    }

    fn join(&mut self, [first, second]: [BodyId; 2], joint: &Joint) {
        let settings = match joint.axis {
            Some(axis) => JointSettings::swing_twist(joint.anchor, axis, SWING, -TWIST..=TWIST),
            None => JointSettings::point(joint.anchor),
        };
        self.world.create_joint(first, second, &settings).unwrap();
    }

    fn add_all(&mut self, shape: &Shape, bodies: &[Body]) -> Vec<BodyId> {
        self.world.create_bodies(bodies.iter().map(|body| (shape, settings_of(body)))).unwrap()
    }

    fn read_poses(&mut self) -> usize {
        self.world.read_moved_poses(&mut self.poses);
        self.poses.len()
    }

    fn count_hits(&mut self, rays: &[RayCast]) -> usize {
        self.world.cast_rays(rays, &QueryFilter::new(), &mut self.hits).unwrap();
        self.hits.iter().flatten().count()
    }
}

fn main() {
    compare::work::run::<Ferrojolt>();
}
