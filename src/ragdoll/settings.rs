//! The skeleton that a ragdoll is built from.

use crate::body::BodySettings;
use crate::desc::builders;
use crate::error::ShapeError;
use crate::joint::JointSettings;
use crate::limits::rules;
use crate::math::{Quat, Vec3, to_rvec3};
use crate::shape::Shape;

/// One bone of a skeleton at rest, in the ragdoll's own frame.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Bone {
    /// Yours, for matching it to a bone of an animation.
    pub name: String,
    /// In the bone's frame.
    pub shape: Shape,
    /// The bone's pose at rest, its mass, layers and the like. Its motion type is not used.
    pub body: BodySettings,
    pub(crate) parent: Option<(usize, JointSettings)>,
}

impl Bone {
    /// A bone without a parent.
    pub fn new(name: &str, shape: &Shape, body: BodySettings) -> Self {
        Self { name: name.to_owned(), shape: shape.clone(), body, parent: None }
    }

    /// Joins it to an earlier bone, with which it then never collides. Motors can drive a swing-twist
    /// joint, a hinge or a six-axis joint.
    #[must_use]
    pub fn parent(self, parent: usize, joint: JointSettings) -> Self {
        Self { parent: Some((parent, joint)), ..self }
    }

    /// The index of its parent. A root has none.
    pub fn parent_index(&self) -> Option<usize> {
        self.parent.as_ref().map(|(index, _)| *index)
    }

    /// The joint to its parent.
    pub fn joint(&self) -> Option<&JointSettings> {
        self.parent.as_ref().map(|(_, joint)| joint)
    }
}

/// A skeleton of up to 1,024 bones, parents first.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RagdollSettings {
    /// A pose of the ragdoll has one entry for each, in this order.
    pub bones: Vec<Bone>,
    /// How long the bones take to catch up with an animation that takes over, in seconds.
    pub blend_time: f32,
}

impl RagdollSettings {
    /// A ragdoll of these bones.
    pub fn new(bones: Vec<Bone>) -> Self {
        Self { bones, blend_time: 0.3 }
    }

    builders! {
        /// How long the bones take to catch up with an animation that takes over, in seconds.
        /// Default: 0.3.
        blend_time: f32,
    }

    /// The index of the first bone with this name, which is also its index in a pose and among the
    /// [bodies](crate::Ragdoll::bodies) of a ragdoll.
    pub fn find_bone(&self, name: &str) -> Option<usize> {
        self.bones.iter().position(|bone| bone.name == name)
    }

    /// A person of `height` metres and `mass` kilograms, who stands on the origin with arms
    /// outstretched and faces +Z.
    ///
    /// Each bone has its origin at its joint and is not turned. They are `pelvis`, `chest` and `head`,
    /// and then `upper_arm`, `forearm`, `thigh` and `shin`, first with `_left` and then with `_right`.
    pub fn humanoid(height: f32, mass: f32) -> Result<Self, ShapeError> {
        rules::WHEEL_SIZE.check("height", height)?;
        rules::MASS.check("mass", mass)?;
        let mut skeleton = Humanoid { height, mass, bones: Vec::new() };
        let pelvis = skeleton.add("pelvis", [0.0, 0.55], Limb::Across(0.06, 0.035), 0.18, None)?;
        let spine = Link::Ball(pelvis, Vec3::Y, 0.5, 0.5);
        let chest = skeleton.add(
            "chest",
            [0.0, 0.62],
            Limb::Along(Vec3::Y, 0.22, 0.075),
            0.26,
            Some(spine),
        )?;
        let neck = Link::Ball(chest, Vec3::Y, 0.6, 0.9);
        skeleton.add("head", [0.0, 0.85], Limb::Along(Vec3::Y, 0.15, 0.058), 0.08, Some(neck))?;
        for (side, x) in [("left", 1.0), ("right", -1.0)] {
            let (out, down) = (Vec3::X * x, Vec3::NEG_Y);
            let mut add = |name, at, limb, share, link| {
                skeleton.add(&format!("{name}_{side}"), at, limb, share, Some(link))
            };
            let arm = add(
                "upper_arm",
                [0.1 * x, 0.8],
                Limb::Along(out, 0.17, 0.03),
                0.04,
                Link::Ball(chest, out, 1.5, 0.8),
            )?;
            add(
                "forearm",
                [0.27 * x, 0.8],
                Limb::Along(out, 0.22, 0.026),
                0.03,
                Link::Hinge(arm, down * x, 2.4),
            )?;
            let thigh = add(
                "thigh",
                [0.055 * x, 0.5],
                Limb::Along(down, 0.23, 0.042),
                0.1,
                Link::Ball(pelvis, down, 1.2, 0.5),
            )?;
            add(
                "shin",
                [0.055 * x, 0.27],
                Limb::Calf(0.27, 0.034),
                0.07,
                Link::Hinge(thigh, Vec3::X, 2.3),
            )?;
        }
        Ok(Self::new(skeleton.bones))
    }
}

/// A capsule, in shares of the person's height.
enum Limb {
    /// From the joint in a direction, with a length and a radius.
    Along(Vec3, f32, f32),
    /// Down from the knee and a little behind it, with a length and a radius. Straight below it, the
    /// figure would be in perfect balance, and the friction of its joints would keep it standing.
    Calf(f32, f32),
    /// From side to side, with a radius and half the length between its ends' centres.
    Across(f32, f32),
}

/// The parent, the axis, and the limits in radians.
enum Link {
    /// With a swing and a twist.
    Ball(usize, Vec3, f32, f32),
    /// With the most that it bends.
    Hinge(usize, Vec3, f32),
}

struct Humanoid {
    height: f32,
    mass: f32,
    bones: Vec<Bone>,
}

impl Humanoid {
    fn add(
        &mut self,
        name: &str,
        [x, y]: [f32; 2],
        limb: Limb,
        share_of_mass: f32,
        link: Option<Link>,
    ) -> Result<usize, ShapeError> {
        let (direction, center, half_length, radius) = match limb {
            Limb::Along(direction, length, radius) => {
                (direction, direction * 0.5 * length, 0.5 * length - radius, radius)
            }
            Limb::Calf(length, radius) => {
                let center = Vec3::new(0.0, -0.5 * length, -0.015);
                (Vec3::NEG_Y, center, 0.5 * length - radius, radius)
            }
            Limb::Across(radius, half_length) => (Vec3::X, Vec3::ZERO, half_length, radius),
        };
        let capsule = Shape::new_capsule(half_length * self.height, radius * self.height)?;
        let half = std::f32::consts::FRAC_1_SQRT_2;
        let lying =
            if direction.y == 0.0 { Quat::from_xyzw(0.0, 0.0, half, half) } else { Quat::IDENTITY };
        let shape = Shape::new_rotated_translated(&capsule, center * self.height, lying)?;

        let origin = to_rvec3(Vec3::new(x, y, 0.0) * self.height);
        let body = BodySettings::new_dynamic()
            .position(origin)
            .mass(share_of_mass * self.mass)
            .friction(0.6)
            .angular_damping(0.5);
        // A little friction in the joints, as flesh has, lets a fallen ragdoll come to rest.
        let friction = 0.05 * share_of_mass * self.mass * self.height;
        let parent = link.map(|link| match link {
            Link::Ball(parent, axis, swing, twist) => (
                parent,
                JointSettings::swing_twist(origin, axis, swing, -twist..=twist).friction(friction),
            ),
            Link::Hinge(parent, axis, bend) => {
                (parent, JointSettings::hinge(origin, axis).limits(0.0..=bend).friction(friction))
            }
        });
        self.bones.push(Bone { parent, ..Bone::new(name, &shape, body) });
        Ok(self.bones.len() - 1)
    }
}
