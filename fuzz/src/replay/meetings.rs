//! Counts what met in a game. A replay proves nothing about things that never did.

use super::game::{Done, Role};
use crate::Tally;
use ferrojolt::prelude::*;

/// The counts that a run of `replay` is for.
pub const MEETINGS: &[&str] = &[
    "character touches Belt",
    "character touches Bone",
    "character touches Character",
    "character touches Link",
    "character touches Platform",
    "character touches Prop",
    "character touches Vehicle",
    "wheel rolls on Deck",
    "wheel rolls on Platform",
    "wheel rolls on Prop",
    "vehicle sleeps on Deck",
    "vehicle hits Prop",
    "wheel rolls on Trailer",
    "bullet hits Prop",
    "bullet hits Vehicle",
    "bone hits Prop",
    "belt carries Prop",
    "sensor finds Character",
    "sensor finds Prop",
    "soft body touches Prop",
    "step wakes Link",
    "step wakes Prop",
    "step wakes Vehicle",
    "bodies that fell asleep",
    "joints broken",
    "contacts hooked",
    "contacts rejected",
    "origin shifts",
    "calls refused",
    "hits",
];

pub fn count(tally: &mut Tally, what: &str, other: &Body) {
    tally.note(&format!("{what} {:?}", Role::of(other)));
    if is_sleeper(other) {
        tally.note(&format!("{what} a sleeper"));
    }
}

fn is_sleeper(body: &Body) -> bool {
    body.motion_type() == MotionType::Dynamic && body.enabled() && !body.is_active()
}

/// In the order of their ids.
pub fn sleepers(world: &PhysicsWorld) -> Vec<BodyId> {
    world.body_ids().filter(|&id| world.body(id).is_ok_and(|body| is_sleeper(&body))).collect()
}

pub fn count_step(world: &PhysicsWorld, asleep_before: &[BodyId], tally: &mut Tally) -> Done {
    let (mut woken, mut shots, mut entries) = (0, 0, 0);
    for &id in asleep_before {
        if world.body(id)?.is_active() {
            count(tally, "step wakes", &world.body(id)?);
            woken += 1;
        }
    }
    let dozed = sleepers(world).len() + woken - asleep_before.len();
    tally.add("bodies that fell asleep", dozed as u64);
    for event in world.events() {
        match *event {
            PhysicsEvent::ContactBegan(Contact { bodies: [a, b], .. }) => {
                for (one, other) in [(a, b), (b, a)] {
                    let what = match Role::of(&world.body(one)?) {
                        Role::Vehicle => "vehicle hits",
                        Role::Bullet => "bullet hits",
                        Role::Bone => "bone hits",
                        Role::Belt => "belt carries",
                        _ => continue,
                    };
                    shots += usize::from(what == "bullet hits");
                    count(tally, what, &world.body(other)?);
                }
            }
            PhysicsEvent::SensorEntered { body, .. } => {
                count(tally, "sensor finds", &world.body(body)?);
                entries += 1;
            }
            PhysicsEvent::JointBroken(_) => tally.note("joints broken"),
            _ => {}
        }
    }
    for (what, count) in
        [("woken", woken), ("put to sleep", dozed), ("shot", shots), ("sensed", entries)]
    {
        if count >= 100 {
            tally.note(&format!("steps with 100 bodies {what}"));
        }
    }
    count_wheels(world, tally)?;
    count_soft_bodies(world, tally)
}

fn count_wheels(world: &PhysicsWorld, tally: &mut Tally) -> Done {
    for id in world.vehicle_ids() {
        let vehicle = world.vehicle(id)?;
        let what = if vehicle.body().is_active() { "wheel rolls on" } else { "vehicle sleeps on" };
        for contact in vehicle.wheels().filter_map(|wheel| wheel.contact) {
            count(tally, what, &world.body(contact.body)?);
        }
    }
    Ok(())
}

/// They send no events, so this looks for bodies at a few of their vertices.
fn count_soft_bodies(world: &PhysicsWorld, tally: &mut Tally) -> Done {
    let mut vertices = Vec::new();
    for id in world.soft_body_ids() {
        world.soft_body(id)?.read_positions(&mut vertices);
        for &vertex in vertices.iter().step_by(4) {
            if let Some(hit) = world.closest_point(vertex, 0.03, &QueryFilter::new())? {
                count(tally, "soft body touches", &world.body(hit.body)?);
            }
        }
    }
    Ok(())
}
