//! Cloth, balloons and jelly.

use super::{Answer, Call, Done, Program, call, vary};
use crate::dice::Dice;
use crate::ranges::*;
use crate::shapes;
use ferrojolt::prelude::{math::*, *};

pub const CALLS: &[Call] = &[
    ("soft body: create", 2, create),
    ("soft body: remove", 1, |p| Ok(call!(p.world, remove_soft_body(id = soft_body_id(p)))?)),
    ("soft body: change", 10, change),
];

const OCTAHEDRON: [[u32; 3]; 8] =
    [[0, 1, 2], [1, 3, 2], [3, 4, 2], [4, 0, 2], [1, 0, 5], [3, 1, 5], [4, 3, 5], [0, 4, 5]];
const SKIN_JOINTS: u32 = 2;

fn soft_body_id(program: &mut Program) -> SoftBodyId {
    let living = program.world.soft_body_ids().map(SoftBodyId::to_bits).collect();
    SoftBodyId::from_bits(program.id_among(living))
}

/// Mostly below `count`.
fn index(dice: &mut Dice, count: u32) -> u32 {
    dice.count([0, count - 1], [0, count - 1])
}

fn indices(dice: &mut Dice, count: u32) -> Vec<u32> {
    (0..dice.u32(..4)).map(|_| index(dice, count)).collect()
}

fn skinned(dice: &mut Dice, vertex: u32) -> SkinnedVertex {
    let mut skinned = SkinnedVertex::new(vertex, index(dice, SKIN_JOINTS), dice.number(SIZE));
    if dice.bool() {
        skinned.bones[1] = dice.u32(..SKIN_JOINTS);
        skinned.weights = [(); 4].map(|()| dice.number(FRACTION));
        skinned.back_stop = Some(dice.number(SIZE) * 0.1);
    }
    skinned
}

/// Also says whether it is closed.
fn mesh(dice: &mut Dice) -> Result<(SoftBodyMesh, bool), InvalidValue> {
    let mut corners = [Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z];
    shapes::distort(dice, &mut corners);
    let [columns, rows] = [(); 2].map(|()| dice.count([2, 4], [2, 6]));
    let stray = [(); 3].map(|()| dice.u32(..6));
    let style = dice.u32(..6);
    let mut mesh = match style {
        0 => SoftBodyMesh::solid(&corners, &OCTAHEDRON),
        1 => SoftBodyMesh::new(&corners, &OCTAHEDRON),
        2 => {
            SoftBodyMesh::new(&corners, &OCTAHEDRON)?.with_tetrahedra(&[[0, 1, 2, index(dice, 6)]])
        }
        3 => SoftBodyMesh::new(&corners, &[&OCTAHEDRON[..dice.usize(..=8)], &[stray]].concat()),
        _ => SoftBodyMesh::grid(columns, rows, dice.number(SPACING)),
    }?;
    let count = mesh.vertices().len() as u32;
    if dice.bool() {
        mesh = mesh.with_pins(&indices(dice, count))?;
    }
    if dice.one_in(3) {
        let bind_poses =
            [(); SKIN_JOINTS as usize].map(|()| (dice.vector(COORDINATE), dice.rotation()));
        let skin: Vec<_> =
            (0..=index(dice, count).min(count)).map(|vertex| skinned(dice, vertex)).collect();
        mesh = mesh.with_skin(&bind_poses, &skin)?;
    }
    Ok((mesh, style < 3))
}

fn settings(dice: &mut Dice, closed: bool) -> SoftBodySettings {
    vary!(dice, SoftBodySettings::default();
        mass = dice.number(MASS),
        stretch_compliance = dice.number(COMPLIANCE),
        bend_compliance = Some(dice.number(COMPLIANCE)),
        volume_compliance = dice.number(COMPLIANCE),
        pressure = if closed { dice.number(PRESSURE) } else { 0.0 },
        tethered = dice.bool(),
        iterations = dice.count([1, 5], [1, 255]),
        vertex_radius = dice.number(CONTACT_DISTANCE),
        friction = dice.number(FRICTION),
        restitution = dice.number(FRACTION),
        linear_damping = dice.number(DAMPING),
        gravity_scale = dice.number(GRAVITY_SCALE),
        layer = dice.any([0, 1, 1, 3]),
        collides_with = dice.u32(..),
        collision_group = dice.u32(..3),
        allow_sleeping = dice.bool(),
    )
    .report_contacts(dice.bool())
}

fn create(program: &mut Program) -> Done {
    let (mesh, closed) = mesh(&mut program.dice)?;
    let (pose, settings) = (program.pose(), settings(&mut program.dice, closed));
    let id = call!(program.world, create_soft_body(mesh = &mesh, pose = pose, with = &settings))?;
    program.answers.push(Answer::Id(id.to_bits()));
    Ok(())
}

fn change(program: &mut Program) -> Done {
    let (id, near, dice) = (soft_body_id(program), program.position(), &mut program.dice);
    let mut body = call!(program.world, soft_body_mut(id = id))?;
    let (vertices, closed) = (indices(dice, body.mesh().vertices().len() as u32), dice.bool());
    let places: Vec<_> =
        vertices.iter().map(|&vertex| (vertex, dice.position(near, 0.0))).collect();
    let speeds: Vec<_> = vertices.iter().map(|&vertex| (vertex, dice.arrow(SPEED))).collect();
    let joints = [(); SKIN_JOINTS as usize].map(|()| dice.pose(near, 0.5));
    match dice.u32(..9) {
        0 => call!(body, wake()),
        1 => call!(body, add_force(force = dice.vector(PUSH)))?,
        2 => call!(body, set_settings(settings = &settings(dice, closed)))?,
        3 => call!(body, set_pins(vertices = &vertices))?,
        4 => call!(body, set_positions(places = &places))?,
        5 => call!(body, set_velocities(speeds = &speeds))?,
        _ if dice.one_in(3) => call!(body, teleport_skin(bones = &joints))?,
        _ => call!(body, skin(bones = &joints))?,
    }
    Ok(())
}
