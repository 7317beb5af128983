//! Takes poses between a ragdoll and the finer skeleton of an animation.

use super::RagdollSettings;
use crate::check::{self, Check, Verdict, require};
use crate::error::InvalidValue;
use crate::limits::rules;
use crate::math::{Pose, narrow, widen};
use glam::{DQuat, DVec3};

/// One bone of an animation's skeleton.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AnimationBone<'a> {
    /// [`SkeletonMap::new`] matches it with the ragdoll's bone of the same name.
    pub name: &'a str,
    /// The index of an earlier bone.
    pub parent: Option<usize>,
    /// In the ragdoll's own frame, with the figure posed as the ragdoll is at rest.
    pub rest: Pose,
}

impl<'a> AnimationBone<'a> {
    /// A bone from its three fields.
    pub fn new(name: &'a str, parent: Option<usize>, rest: impl Into<Pose>) -> Self {
        Self { name, parent, rest: rest.into() }
    }
}

/// Takes poses between a ragdoll and a skeleton with more bones, such as fingers and a longer spine. Both
/// kinds of pose are one [`Pose`] in the world for each bone. Matched bones need not share their origins or axes.
///
/// ```
/// # use ferrojolt::prelude::{math::*, *};
/// use ferrojolt::{AnimationBone, SkeletonMap};
/// # let mut world = PhysicsWorld::new(WorldSettings::default())?;
/// let settings = RagdollSettings::humanoid(1.8, 75.0)?;
/// # let mut skeleton: Vec<_> = settings.bones.iter().map(|bone| AnimationBone::new(&bone.name, bone.parent_index(), RVec3::ZERO)).collect();
/// # skeleton.push(AnimationBone::new("hat", Some(2), RVec3::Y));
/// # let animated: Vec<Pose> = skeleton.iter().map(|bone| bone.rest).collect();
/// let map = SkeletonMap::new(&settings, &skeleton)?;
/// let id = world.create_ragdoll(&settings, RVec3::ZERO)?;
/// let (mut pose, mut drawn) = (Vec::new(), Vec::new());
///
/// map.to_ragdoll(&animated, &mut pose)?;
/// world.ragdoll_mut(id)?.drive_towards(&pose, Spring::frequency(20.0, 1.0), 500.0)?;
/// world.step(1.0 / 60.0)?;
///
/// world.ragdoll(id)?.read_pose(&mut pose);
/// map.to_animation(&pose, &animated, &mut drawn)?;
/// # Ok::<(), ferrojolt::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SkeletonMap {
    /// By ragdoll bone: its match, and the ragdoll bone as seen from that.
    matches: Vec<(usize, Rigid)>,
    /// By animation bone.
    rules: Vec<Follows>,
}

/// What moves an animation bone away from its animated pose. The numbers are of ragdoll bones.
#[derive(Clone, Copy, Debug)]
enum Follows {
    One(usize),
    /// It lies this share of the way from the first's match to the second's.
    Between([usize; 2], f64),
}

impl SkeletonMap {
    /// Matches each bone of the ragdoll with the first of `skeleton` that has its name.
    pub fn new(
        ragdoll: &RagdollSettings,
        skeleton: &[AnimationBone<'_>],
    ) -> Result<Self, InvalidValue> {
        rules::BONES.check("bones.len()", ragdoll.bones.len())?;
        let find = |(at, bone): (usize, &super::Bone)| {
            skeleton.iter().position(|each| each.name == bone.name).ok_or_else(|| {
                let (field, name) = (format_args!("bones[{at}].name"), &bone.name);
                InvalidValue::new(field, format_args!("{name:?}"), "that of a bone of the skeleton")
            })
        };
        let matches: Vec<_> = ragdoll.bones.iter().enumerate().map(find).collect::<Verdict<_>>()?;
        Self::with_matches(ragdoll, skeleton, &matches)
    }

    /// `matches` has, for each bone of the ragdoll, the index of another bone of `skeleton`.
    pub fn with_matches(
        ragdoll: &RagdollSettings,
        skeleton: &[AnimationBone<'_>],
        matches: &[usize],
    ) -> Result<Self, InvalidValue> {
        let count = rules::BONES.check("bones.len()", ragdoll.bones.len())?;
        check::length("matches", matches.len(), count, "one per bone of the ragdoll")?;
        let mut rests = Vec::with_capacity(skeleton.len());
        for (at, bone) in skeleton.iter().enumerate() {
            let within = |error: InvalidValue| error.within(format_args!("skeleton[{at}]"));
            let parent =
                bone.parent.map(|parent| check::index("parent", parent, at, "earlier bones"));
            parent.transpose().map_err(within)?;
            rests.push(Rigid::from(bone.rest.check().map_err(within)?));
        }
        let (mut matched, mut offsets) = (vec![None; skeleton.len()], Vec::with_capacity(count));
        for (at, (bone, &own)) in ragdoll.bones.iter().zip(matches).enumerate() {
            let field = format_args!("matches[{at}]");
            check::index(field, own, skeleton.len(), "the skeleton's bones")?;
            require(matched[own].replace(at).is_none(), field, own, "no other bone's match")?;
            let rest = bone.body.pose.check().map_err(|e| e.within(format_args!("bones[{at}]")))?;
            offsets.push((own, rests[own].inverse().then(rest.into())));
        }
        Ok(Self { matches: offsets, rules: rules_for(skeleton, &rests, &matched) })
    }

    /// Replaces the contents of `pose` with the ragdoll's pose that goes with `animated`.
    pub fn to_ragdoll(&self, animated: &[Pose], pose: &mut Vec<Pose>) -> Result<(), InvalidValue> {
        check_pose("animated", animated, self.rules.len())?;
        let place =
            |&(own, offset): &(usize, Rigid)| Rigid::from(animated[own]).then(offset).pose();
        pose.clear();
        pose.extend(self.matches.iter().map(place));
        Ok(())
    }

    /// Replaces the contents of `drawn` with the skeleton's pose that goes with the ragdoll's `pose`.
    ///
    /// A bone without a match keeps the place that it has in `animated` against its nearest matched
    /// ancestor, so fingers go on moving. One between two matched bones shares their bend. Pass the
    /// skeleton's rest poses if nothing is playing.
    pub fn to_animation(
        &self,
        pose: &[Pose],
        animated: &[Pose],
        drawn: &mut Vec<Pose>,
    ) -> Result<(), InvalidValue> {
        check_pose("pose", pose, self.matches.len())?;
        check_pose("animated", animated, self.rules.len())?;
        let carried = |at: usize, by: usize| {
            let (own, offset) = self.matches[by];
            let from_bone = Rigid::from(animated[own]).then(offset).inverse();
            Rigid::from(pose[by]).then(from_bone.then(animated[at].into()))
        };
        drawn.clear();
        drawn.extend(self.rules.iter().enumerate().map(|(at, &rule)| match rule {
            Follows::One(bone) => carried(at, bone).pose(),
            Follows::Between(bones, share) => {
                let [from, to] = bones.map(|bone| carried(at, bone));
                Rigid(from.0.lerp(to.0, share), from.1.lerp(to.1, share)).pose()
            }
        }));
        Ok(())
    }
}

/// `matched` has the ragdoll bone of each animation bone.
fn rules_for(
    skeleton: &[AnimationBone],
    rests: &[Rigid],
    matched: &[Option<usize>],
) -> Vec<Follows> {
    // The nearest matched bone above and below each, with the length of the way there.
    let own = |bone: &Option<usize>| bone.map(|bone| (bone, 0.0));
    let mut above: Vec<Option<(usize, f64)>> = matched.iter().map(own).collect();
    let mut below = above.clone();
    let links = skeleton.iter().enumerate().filter_map(|(at, bone)| {
        bone.parent.map(|parent| (at, parent, rests[at].0.distance(rests[parent].0)))
    });
    for (at, parent, length) in links.clone() {
        above[at] = above[at].or(above[parent].map(|(bone, way)| (bone, way + length)));
    }
    for (at, parent, length) in links.rev() {
        let Some((bone, way)) = below[at] else { continue };
        if below[parent].is_none_or(|(_, known)| way + length < known) {
            below[parent] = Some((bone, way + length));
        }
    }
    let rule = |(at, ends)| match (matched[at], ends) {
        (Some(bone), _) => Follows::One(bone),
        (None, (Some((from, up)), Some((to, down)))) => {
            Follows::Between([from, to], if up + down > 0.0 { up / (up + down) } else { 0.0 })
        }
        (None, (above, below)) => Follows::One(above.or(below).map_or(0, |(bone, _)| bone)),
    };
    above.into_iter().zip(below).enumerate().map(rule).collect()
}

fn check_pose(name: &str, pose: &[Pose], bones: usize) -> Verdict {
    check::length(name, pose.len(), bones, "one per bone")?;
    pose.iter().enumerate().try_for_each(|(at, bone)| {
        bone.check().map(drop).map_err(|error| error.within(format_args!("{name}[{at}]")))
    })
}

/// A pose in `f64`, which rounds alike on every CPU.
#[derive(Clone, Copy, Debug)]
struct Rigid(DVec3, DQuat);

impl Rigid {
    fn then(self, local: Self) -> Self {
        Self(self.0 + self.1 * local.0, self.1 * local.1)
    }

    fn inverse(self) -> Self {
        Self(self.1.conjugate() * -self.0, self.1.conjugate())
    }

    fn pose(self) -> Pose {
        Pose::new(narrow(self.0), self.1.as_quat())
    }
}

impl From<Pose> for Rigid {
    fn from(pose: Pose) -> Self {
        Self(widen(pose.position), pose.rotation.as_dquat().normalize())
    }
}
