//! Reading poses, mostly straight from Jolt's bodies, as a call for each would take several times as long.

use super::callback::sink;
use super::{World, sys};
use crate::math::{Pose, RVec3, Real, narrow};
use glam::Quat;
use std::ptr::NonNull;

/// What a body of Jolt's begins with.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Head {
    position: [Real; 4],
    rotation: [f32; 4],
}

impl World {
    /// Call when a body is new, or may have another shape.
    pub(super) fn find_head(&mut self, slot: u32) {
        // SAFETY: we hold the world alone, the slot is live, and the call allows bodies to wait.
        let head = unsafe { sys::fj_body_head(self.pointer.as_ptr(), self.live(slot)) };
        self.heads[slot as usize] = NonNull::new(head.cast_mut().cast());
    }

    #[inline]
    pub fn pose(&self, slot: u32) -> Pose {
        let Head { position: [x, y, z, _], rotation } = match self.heads[slot as usize] {
            // SAFETY: a body stays where it is until its removal clears this, and only `&mut self` moves it.
            Some(head) => unsafe { head.read() },
            None => self.ask_for_head(slot),
        };
        Pose::new(RVec3::new(x, y, z), Quat::from_array(rotation))
    }

    fn ask_for_head(&self, slot: u32) -> Head {
        // SAFETY: the world is only read, and the slot is live.
        let pose = unsafe { sys::fj_body_pose(self.as_ptr(), self.live(slot)) };
        Head { position: narrow(pose.position).extend(0.0).into(), rotation: pose.rotation }
    }

    /// The active bodies and `extra`, by slot.
    pub fn moved_bodies(&self, extra: &[u32], mut take: impl FnMut(&[u32])) {
        let (slots, sink) = (self.all_live(extra), sink(&mut take));
        // SAFETY: the world is only read, the slots are live, and the sink takes slots.
        unsafe { sys::fj_bodies_moved(self.as_ptr(), slots, extra.len(), sink) }
    }

    /// The same, with their poses and their linear and angular velocities.
    pub fn active_motions(&self, extra: &[u32], mut take: impl FnMut(u32, Pose, [[f32; 3]; 2])) {
        let mut take = |bodies: &[sys::FjMovedBody]| {
            for each in bodies {
                take(each.body, each.pose.into(), [each.linear_velocity, each.angular_velocity]);
            }
        };
        let (slots, sink) = (self.all_live(extra), sink(&mut take));
        // SAFETY: the world is only read, the slots are live, and the sink takes `FjMovedBody`.
        unsafe { sys::fj_bodies_motions(self.as_ptr(), slots, extra.len(), sink) }
    }
}
