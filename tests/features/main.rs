//! Joints, characters, vehicles, ragdolls and soft bodies, against analytic answers.

mod belts;
mod characters;
mod driving;
mod garage;
mod joint_drives;
mod joints;
mod ragdolls;
mod released;
mod rollback;
mod sleepers;
mod soft_bodies;
mod state_hash;
#[allow(dead_code, unused_imports)]
#[path = "../core/support.rs"]
mod support;
mod two_sided;
mod vehicles;
mod walking;
