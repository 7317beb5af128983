//! Joints, characters, vehicles, ragdolls and soft bodies, against analytic answers.

mod belts;
mod characters;
mod cloth_loads;
mod cloth_on_ground;
mod driving;
mod editors;
mod garage;
mod hooks;
mod joint_drives;
mod joint_limits;
mod joints;
mod limbs;
mod locked_joints;
mod network;
mod parts;
mod pinned;
mod playing;
mod profiling;
mod ragdolls;
mod released;
mod rollback;
#[cfg(feature = "serde")]
mod serialising;
mod skeletons;
mod sleepers;
mod soft_bodies;
mod soft_reports;
mod state_hash;
mod staying_awake;
#[allow(dead_code, unused_imports)]
#[path = "../core/support.rs"]
mod support;
mod two_sided;
mod vehicles;
mod waking;
mod walking;
