use compare::scenes::{Body, Joint, Primitive, SWING, TWIST};
use compare::{Engine, Quat, Vec3};
use rapier3d::prelude::*;

struct Rapier(PhysicsWorld, Vec<(RigidBodyHandle, Pose)>);

fn pose_of(position: Vec3, rotation: Quat) -> Pose {
    Pose::from_parts(position.to_array().into(), Rotation::from_array(rotation.to_array()))
}

impl Engine for Rapier {
    type Vector = Vector;
    type Ray = Ray;
    type Shape = SharedShape;
    type Id = RigidBodyHandle;

    fn primitive(primitive: Primitive) -> SharedShape {
        match primitive {
            Primitive::Box(half, _) => SharedShape::cuboid(half.x, half.y, half.z),
            Primitive::Ball(radius) => SharedShape::ball(radius),
            Primitive::Capsule(half, radius) => SharedShape::capsule_y(half, radius),
        }
    }

    /// With the flag that does the job of Jolt's active edges.
    fn mesh(vertices: &[Vector], triangles: &[[u32; 3]]) -> SharedShape {
        let flags = TriMeshFlags::FIX_INTERNAL_EDGES;
        SharedShape::trimesh_with_flags(vertices.to_vec(), triangles.to_vec(), flags).unwrap()
    }

    fn hull(points: &[Vector]) -> SharedShape {
        SharedShape::convex_hull(points).unwrap()
    }

    fn save(shape: &SharedShape) -> Vec<u8> {
        bincode::serialize(shape).unwrap()
    }

    fn restore(bytes: &[u8]) -> SharedShape {
        bincode::deserialize(bytes).unwrap()
    }

    fn ray(origin: Vec3, path: Vec3) -> Ray {
        Ray::new(origin.to_array().into(), path.to_array().into())
    }

    fn new(_: u32) -> Self {
        Self(PhysicsWorld::new(), Vec::new())
    }

    fn add(&mut self, shape: &SharedShape, body: &Body) -> RigidBodyHandle {
        let builder =
            if body.moves { RigidBodyBuilder::dynamic() } else { RigidBodyBuilder::fixed() };
        let builder = builder
            .pose(pose_of(body.position, body.rotation))
            .linear_damping(0.05)
            .angular_damping(0.05)
            .can_sleep(false);
        self.0.insert(builder, ColliderBuilder::new(shape.clone()).friction(0.2).density(1000.0)).0
    }

    fn join(&mut self, bodies: [RigidBodyHandle; 2], joint: &Joint) {
        let frame =
            pose_of(joint.anchor, Quat::from_rotation_arc(Vec3::X, joint.axis.unwrap_or(Vec3::X)));
        let [first, second] = bodies.map(|body| self.0.bodies[body].position().inverse() * frame);
        let mut builder = SphericalJointBuilder::new()
            .local_frame1(first)
            .local_frame2(second)
            .contacts_enabled(false);
        if joint.axis.is_some() {
            builder = builder
                .limits(JointAxis::AngX, [-TWIST, TWIST])
                .limits(JointAxis::AngY, [-SWING, SWING])
                .limits(JointAxis::AngZ, [-SWING, SWING]);
        }
        self.0.insert_impulse_joint(bodies[0], bodies[1], builder);
    }

    /// Rapier builds its tree only as a part of finding contacts.
    fn optimize(&mut self) {
        self.0.detect_collisions(&(), &());
    }

    /// Bodies that `detect_collisions` sees first never join an island.
    fn prepare_to_step(&mut self) {}

    fn step(&mut self) {
        self.0.step();
    }

    fn pose(&self, id: RigidBodyHandle) -> (Vec3, Quat) {
        let pose = self.0.bodies[id].position();
        (pose.translation.to_array().into(), Quat::from_array(pose.rotation.to_array()))
    }

    fn read_poses(&mut self) -> usize {
        self.1.clear();
        self.1.extend(self.0.bodies.iter().map(|(id, body)| (id, *body.position())));
        std::hint::black_box(&self.1).len()
    }

    fn hits(&self, ray: &Ray) -> bool {
        self.0.cast_ray_and_get_normal(ray, 1.0, true, QueryFilter::default()).is_some()
    }
}

fn main() {
    compare::work::run::<Rapier>();
}
