//! Animated bodies that are moved once a frame, at another rate than that of the steps.
//!
//! Taken as it comes, such a body would jump in one step and stand in the next, and its cargo would slip.
//! So its poses are noted with their times, and each step takes the pose of about one frame earlier.

use crate::body::RigidBody;
use crate::frame::{Frame, Frames};
use crate::interpolation::{InFixedLoop, Showing, TransformInterpolation};
use crate::physics::Physics;
use crate::schedule::{AddStage, AfterRestore, Stage};
use crate::seen::Place;
use bevy::app::AnimationSystems;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use ferrojolt::math::{Pose, to_rvec3, to_vec3};
use std::collections::VecDeque;

/// The most that a body trails its `Transform`, in seconds.
const MAX_DELAY: f64 = 0.1;
/// The share by which its speed may be off while the delay adapts to another frame rate.
const MAX_DRIFT: f64 = 0.01;
/// Times that differ by less, in seconds, are the same.
const ROUNDING: f64 = 1e-7;

struct Track {
    /// Its pose at the end of each of the last frames, and that time. Never empty.
    poses: VecDeque<(f64, Pose)>,
    delay: f64,
    /// Its `Transform` when it was last looked at.
    place: Place,
    /// Whether the steps are following `poses`.
    is_replaying: bool,
}

impl Track {
    fn last(&self) -> (f64, Pose) {
        self.poses[self.poses.len() - 1]
    }

    fn is_still(&self) -> bool {
        self.poses.iter().all(|&(_, pose)| pose == self.last().1)
    }

    /// Forgets its past if it has been moved within the fixed schedules. Returns whether it has.
    fn yield_to(&mut self, pose: Pose) -> bool {
        let (time, last) = self.last();
        if pose != last {
            (self.poses, self.is_replaying) = ([(time, pose)].into(), false);
        }
        pose != last
    }

    /// Beyond its last pose, as in a frame that takes long, only a steady motion goes on.
    fn at(&self, time: f64) -> Pose {
        let count = self.poses.len();
        let next = self.poses.iter().position(|&(own, _)| own > time - ROUNDING);
        let velocity = |to: usize| {
            let ((start, from), (end, to)) = (self.poses[to - 1], self.poses[to]);
            let turn = (to.rotation * from.rotation.inverse()).to_scaled_axis();
            [to_vec3(to.position - from.position), turn].map(|change| change / (end - start) as f32)
        };
        let is_steady = || {
            let mut both = velocity(count - 1).into_iter().zip(velocity(count - 2));
            both.all(|(now, before)| now.distance(before) <= 0.5 * now.length() + 1e-4)
        };
        let to = match next {
            Some(to) if to == 0 || self.poses[to].0 < time + ROUNDING => return self.poses[to].1,
            Some(to) => to,
            None if count > 2 && is_steady() => count - 1,
            None => return self.last().1,
        };
        let ((start, from), (end, to)) = (self.poses[to - 1], self.poses[to]);
        let share = ((time - start) / (end - start)) as f32;
        let position = from.position + to_rvec3(to_vec3(to.position - from.position) * share);
        Pose::new(position, from.rotation.slerp(to.rotation, share).normalize())
    }
}

#[derive(Resource, Default)]
struct Tracks {
    all: EntityHashMap<Track>,
    /// What the user wrote, while a blend stands in for it.
    hidden: Vec<(Entity, Transform)>,
}

/// Runs after animation, and before transforms are propagated.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ShowAnimated;

pub(crate) fn plugin(app: &mut App) {
    use RunFixedMainLoopSystems::{AfterFixedMainLoop, BeforeFixedMainLoop};
    let around_loop = (
        note_poses.in_set(BeforeFixedMainLoop).after(Showing::Simulated),
        end_loop.in_set(AfterFixedMainLoop).before(Showing::Blended),
    );
    let around_propagation = (
        show.in_set(ShowAnimated).after(AnimationSystems).before(TransformSystems::Propagate),
        unshow.after(ShowAnimated).after(TransformSystems::Propagate),
    );
    // A system that is skipped wakes no thread.
    let any_replays = |tracks: Res<Tracks>| tracks.all.values().any(|track| track.is_replaying);
    app.init_resource::<Tracks>()
        .add_systems(RunFixedMainLoop, around_loop)
        .add_systems(PostUpdate, around_propagation.run_if(any_replays))
        .add_systems(AfterRestore, |mut tracks: ResMut<Tracks>| tracks.all.clear())
        .add_stage(Stage::Animate, animate);
}

fn now(time: &Time<Fixed>) -> f64 {
    (time.elapsed() + time.overstep()).as_secs_f64()
}

fn note_poses(
    mut tracks: ResMut<Tracks>,
    physics: Res<Physics>,
    bodies: Query<(Entity, &RigidBody, &Transform)>,
    frames: Frames,
    (fixed, frame_time): (Res<Time<Fixed>>, Res<Time<Virtual>>),
) {
    let (time, mut old) = (now(&fixed), std::mem::take(&mut tracks.all));
    for (entity, _, transform) in bodies.iter().filter(|(_, kind, _)| **kind == RigidBody::Animated)
    {
        let Some(pose) = Frame::in_query(entity, &frames).map(|frame| frame.pose()) else {
            continue;
        };
        let is_in_play =
            physics.directory.link(entity).is_some_and(|link| link.settings.enabled && !link.held);
        let place = (transform.translation, transform.rotation);
        let known = old.remove(&entity).filter(|_| is_in_play);
        let mut track =
            known.unwrap_or(Track { poses: default(), delay: 0.0, place, is_replaying: false });
        if !track.is_replaying {
            track.delay = frame_time.delta_secs_f64().min(MAX_DELAY);
        }
        track.poses.retain(|&(own, _)| own < time - ROUNDING);
        track.poses.push_back((time, pose));
        let oldest = time - track.delay - 2.0 * fixed.timestep().as_secs_f64();
        while track.poses.len() > 3 && track.poses[1].0 < oldest {
            track.poses.pop_front();
        }
        tracks.all.insert(entity, Track { place, ..track });
    }
}

fn animate(
    mut tracks: ResMut<Tracks>,
    mut physics: ResMut<Physics>,
    in_fixed_loop: Res<InFixedLoop>,
    bodies: Query<(&RigidBody, &Transform, Has<TransformInterpolation>)>,
    frames: Frames,
    (fixed, frame_time): (Res<Time<Fixed>>, Res<Time<Virtual>>),
) {
    for (&entity, track) in tracks.all.iter_mut().filter(|_| in_fixed_loop.0) {
        let (Ok((RigidBody::Animated, transform, interpolates)), Some(frame)) =
            (bodies.get(entity), Frame::in_query(entity, &frames))
        else {
            continue;
        };
        let place = (transform.translation, transform.rotation);
        let before = std::mem::replace(&mut track.place, place);
        if track.yield_to(frame.pose()) {
            if let Some(seen) =
                physics.seen.get_mut(entity).filter(|_| interpolates && before != place)
            {
                seen.blends = true;
                physics.seen.blends.push((entity, [before, place]));
            }
        } else if track.is_replaying || !track.is_still() {
            let most = MAX_DRIFT * fixed.delta_secs_f64();
            track.delay +=
                (frame_time.delta_secs_f64().min(MAX_DELAY) - track.delay).clamp(-most, most);
            track.is_replaying = !track.is_still();
            let target = track.at(fixed.elapsed_secs_f64() - track.delay);
            physics.act_on(entity, |world, id| world.body_mut(id)?.move_to(target));
        }
    }
}

fn end_loop(mut tracks: ResMut<Tracks>, frames: Frames) {
    for (&entity, track) in &mut tracks.all {
        Frame::in_query(entity, &frames)
            .into_iter()
            .for_each(|frame| _ = track.yield_to(frame.pose()));
    }
}

/// Shows each where it was when its cargo was where that is shown.
fn show(
    mut tracks: ResMut<Tracks>,
    fixed: Res<Time<Fixed>>,
    bodies: Query<Option<&ChildOf>, With<TransformInterpolation>>,
    mut transforms: ParamSet<(Frames, Query<&mut Transform>)>,
) {
    let Tracks { all, hidden } = &mut *tracks;
    let replayed = all.iter().filter(|(_, track)| track.is_replaying);
    let mut replayed: Vec<_> = replayed
        .filter_map(|(&entity, track)| Some((entity, track, bodies.get(entity).ok()?)))
        .collect();
    // Parents first, since their children are written in their new frames.
    let frames = transforms.p0();
    let parent = |&at: &Entity| frames.get(at).ok()?.1.map(ChildOf::parent);
    replayed.sort_by_cached_key(|&(entity, ..)| {
        std::iter::successors(Some(entity), parent).take(crate::frame::MAX_ANCESTORS).count()
    });
    for (entity, track, parent) in replayed {
        let frame = parent.map_or(Some(Frame::WORLD), |parent| {
            Frame::in_query(parent.parent(), &transforms.p0())
        });
        let pose = track.at(now(&fixed) - fixed.timestep().as_secs_f64() - track.delay);
        if let (Some(frame), Ok(mut transform)) = (frame, transforms.p1().get_mut(entity)) {
            hidden.push((entity, *transform));
            (transform.translation, transform.rotation) = frame.local(pose);
        }
    }
}

fn unshow(mut tracks: ResMut<Tracks>, mut transforms: Query<&mut Transform>) {
    for (entity, written) in tracks.hidden.drain(..) {
        transforms.get_mut(entity).into_iter().for_each(|mut transform| *transform = written);
    }
}
