//! A frozen lane in a field, and a robot with a heavy foot and a sensor.

#[path = "shared/check.rs"]
mod check;

use check::{DT, Outcome, expect};
use ferrojolt::PartSettings;
use ferrojolt::prelude::{math::*, *};

const ANTENNA: u64 = 7;

fn main() -> Outcome {
    // Ice where z is below 0, and grass, which has the body's friction, beyond.
    let corners = [-20.0, 0.0, 20.0].map(|z| [-5.0, 50.0].map(|x| Vec3::new(x, 0.0, z)));
    let triangles = [[0, 2, 1], [1, 2, 3], [2, 4, 3], [3, 4, 5]];
    let ice = PhysicsMaterial::with_name(1, "ice")?.with_friction(0.01)?;
    let materials = [ice, PhysicsMaterial::with_name(2, "grass")?];
    let settings = MeshSettings::default().materials(&materials, &[0, 0, 1, 1]);
    let (field, _) = Shape::new_mesh_with_settings(corners.as_flattened(), &triangles, &settings)?;

    let mut world = PhysicsWorld::new(WorldSettings::default())?;
    world.create_body(&field, &BodySettings::new_static().friction(0.81))?;
    let cube = Shape::new_box(Vec3::splat(0.5))?;
    let shoved = BodySettings::new_dynamic().friction(1.0).linear_damping(0.0);
    for share in [1.0, 0.95, 0.5, 0.0] {
        let start = to_rvec3(Vec3::new(0.0, 0.5, 0.5 - share));
        let id =
            world.create_body(&cube, &shoved.position(start).linear_velocity(Vec3::X * 5.0))?;
        while world.body(id)?.is_active() {
            world.step(DT)?;
        }
        // A contact takes the root of the product of two frictions.
        let by_coulomb = 25.0 / (2.0 * 9.81 * (0.1 * share + 0.9 * (1.0 - share)));
        let what = format!("metres that a crate slides which is {}% on ice", 100.0 * share);
        expect(
            &what,
            to_vec3(world.body(id)?.position()).x,
            0.95 * by_coulomb..=1.02 * by_coulomb,
        )?;
        world.remove_body(id)?;
    }

    let lead = PartSettings::default().density(Some(11_000.0));
    let antenna = PartSettings::default().sensor(true).user_data(ANTENNA);
    let robot = Shape::new_compound(&[
        CompoundChild::new(&Shape::new_part(&cube, &lead)?, Vec3::Y * 0.5),
        CompoundChild::new(&cube, Vec3::Y * 1.5),
        CompoundChild::new(&Shape::new_part(&Shape::new_sphere(1.5)?, &antenna)?, Vec3::Y * 3.0),
    ])?;
    expect("height of the robot's centre of mass", robot.center_of_mass().y, 0.58..=0.59)?;
    world.create_body(&robot, &BodySettings::new_dynamic())?;
    let flying = BodySettings::new_kinematic().linear_velocity(Vec3::X * 5.0);
    let bird = world
        .create_body(&Shape::new_sphere(0.1)?, &flying.position(RVec3::new(-4.0, 3.5, 0.0)))?;

    let mut sightings = 0.0;
    for _ in 0..120 {
        world.step(DT)?;
        for event in world.events() {
            if let PhysicsEvent::PartEntered { sensor, part } = event {
                sightings += f32::from(sensor.user_data == ANTENNA && part.body == bird);
            }
        }
    }
    expect("times that its antenna notices the bird", sightings, 1.0..=1.0)
}
