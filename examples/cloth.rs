//! A flag hangs from its pole and flies in the wind, and is then let go to land on a box.

#[path = "shared/check.rs"]
mod check;

use check::{DT, Outcome, expect};
use ferrojolt::prelude::{math::*, *};

const SIDE: u32 = 16;

fn main() -> Outcome {
    let mut world = PhysicsWorld::new(WorldSettings::default())?;
    world.create_body(
        &Shape::new_box(Vec3::new(5.0, 0.5, 5.0))?,
        &BodySettings::new_static().friction(1.0),
    )?;

    // Stood upright, the first column of the grid runs down the pole from a height of 3 m.
    let on_pole: Vec<u32> = (0..SIDE).map(|row| row * SIDE).collect();
    let mesh = SoftBodyMesh::grid(SIDE, SIDE, 0.1)?.with_pins(&on_pole)?;
    let upright = (RVec3::Y * 3.0, Quat::from_rotation_x(std::f32::consts::FRAC_PI_2));
    let flag = world.create_soft_body(
        &mesh,
        upright,
        &SoftBodySettings::default().mass(0.3).linear_damping(2.0),
    )?;

    let mut vertices = Vec::new();
    let mut blow = |world: &mut PhysicsWorld, wind: Vec3| -> Result<Vec3, ferrojolt::Error> {
        for _ in 0..240 {
            world.soft_body_mut(flag)?.add_force(wind)?;
            world.step(DT)?;
        }
        world.soft_body(flag)?.read_positions(&mut vertices);
        Ok(to_vec3(vertices[SIDE as usize - 1]))
    };

    let tip = blow(&mut world, Vec3::Z * 0.3)?;
    expect("in a calm, its top corner has sunk by, in m", 3.0 - tip.y, 0.8..=1.5)?;
    let tip = blow(&mut world, Vec3::Z * 30.0)?;
    expect("in a wind of ten times its weight, it stands out by", tip.z, 1.4..=1.51)?;

    world.soft_body_mut(flag)?.set_pins(&[])?;
    blow(&mut world, Vec3::ZERO)?;
    let Aabb { min, max } = world.soft_body(flag)?.bounds();
    expect("let go, it lies on the box from a height of", to_vec3(min).y, 0.505..=0.515)?;
    expect("up to", to_vec3(max).y, 0.505..=0.9)
}
