//! What a joint is made with.

use super::frames::{angles_of, frame_along};
use crate::check::{self, Check, Checked, Verdict};
use crate::desc::joint::{
    AxisSettings, JointAxis, JointDesc, JointKind, JointOptions, JointPath, Motor, Spring,
};
use crate::limits::rules;
use crate::math::{Pose, Quat, RVec3, Vec3, narrow, to_rvec3, widen};
use std::ops::RangeInclusive;

/// A joint between two bodies, or between the world and a body.
///
/// A joint has a frame on each body, whose X axis is the joint's axis. The constructors take a place
/// and an axis in the world, and fix the frames to the bodies as they stand when the joint is created,
/// which is then position 0. [`local_anchors`](Self::local_anchors) gives them per body instead.
///
/// | joint | [`limits`](Self::limits) | [`spring`](Self::spring) | [`friction`](Self::friction) | [`motor`](Self::motor) |
/// |---|---|---|---|---|
/// | [`hinge`](Self::hinge), [`slider`](Self::slider) | yes | yes | yes | yes |
/// | [`distance`](Self::distance) | yes | yes | | |
/// | [`cone`](Self::cone), [`pulley`](Self::pulley) | yes | | | |
/// | [`swing_twist`](Self::swing_twist) | each angle | | yes | each angle |
/// | [`six_dof`](Self::six_dof) | each axis | X, Y and Z | each axis | each axis |
/// | [`path`](Self::path) | | | yes | yes |
///
/// A setting that the joint lacks is refused.
///
/// ```
/// # use ferrojolt::prelude::{math::*, *};
/// # let mut world = PhysicsWorld::new(WorldSettings::default())?;
/// let panel = Shape::new_box(Vec3::new(0.5, 1.0, 0.03))?;
/// let door = world.create_body(&panel, &BodySettings::new_dynamic().position(RVec3::X * 0.5))?;
/// let hinge = JointSettings::hinge(RVec3::ZERO, Vec3::Y).limits(0.0..=1.5).motor(Motor::velocity(1.0));
/// let hinge = world.create_joint(None, door, &hinge)?;
/// for _ in 0..60 {
///     world.step(1.0 / 60.0)?;
/// }
/// assert!((world.joint(hinge)?.position() - 1.0).abs() < 0.01);
/// # Ok::<(), ferrojolt::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
pub struct JointSettings {
    /// The anchor on each body and, unless there are `directions`, its axes.
    pub frames: [Pose; 2],
    /// The axis on each body, if that was given in place of the frames' rotations.
    pub directions: Option<[Vec3; 2]>,
    /// Whether each frame is in its body's own frame, and not in the world.
    pub local: [bool; 2],
    /// The wheels of a pulley.
    pub pulleys: [RVec3; 2],
    /// That of a path joint.
    pub path: Option<JointPath>,
    pub(crate) options: JointOptions,
}

impl Default for JointSettings {
    /// Welds the bodies together at the origin.
    fn default() -> Self {
        Self::fixed(RVec3::ZERO)
    }
}

impl JointSettings {
    fn new(kind: JointKind, anchors: [RVec3; 2], directions: Option<[Vec3; 2]>) -> Self {
        let options = JointOptions {
            kind,
            axes: Default::default(),
            ratio: 1.0,
            break_force: None,
            break_torque: None,
            velocity_iterations: 0,
            position_iterations: 0,
            collide: true,
            enabled: true,
            user_data: 0,
        };
        Self {
            frames: anchors.map(Pose::from),
            directions,
            local: [false; 2],
            pulleys: [RVec3::ZERO; 2],
            path: None,
            options,
        }
    }

    /// Welds the bodies together at `anchor`.
    pub fn fixed(anchor: RVec3) -> Self {
        Self::new(JointKind::Fixed, [anchor; 2], None)
    }

    /// A ball and socket at `anchor`.
    pub fn point(anchor: RVec3) -> Self {
        Self::new(JointKind::Point, [anchor; 2], None)
    }

    /// A rod between a point on each body, as long as they are apart. With limits from 0 it is a rope,
    /// and with a [`spring`](Self::spring) it is one.
    pub fn distance(first_anchor: RVec3, second_anchor: RVec3) -> Self {
        Self::new(JointKind::Distance, [first_anchor, second_anchor], None)
    }

    /// Turns about `axis` through `anchor`, counter-clockwise for a positive angle.
    pub fn hinge(anchor: RVec3, axis: Vec3) -> Self {
        Self::new(JointKind::Hinge, [anchor; 2], Some([axis; 2]))
    }

    /// Slides along `axis` through `anchor`, without turning.
    pub fn slider(anchor: RVec3, axis: Vec3) -> Self {
        Self::new(JointKind::Slider, [anchor; 2], Some([axis; 2]))
    }

    /// A ball and socket whose `axis` stays within `half_angle` radians of where it is. It twists freely.
    pub fn cone(anchor: RVec3, axis: Vec3, half_angle: f32) -> Self {
        Self::new(JointKind::Cone, [anchor; 2], Some([axis; 2])).limits(-half_angle..=half_angle)
    }

    /// A shoulder: a [`cone`](Self::cone) that also limits the twist about `axis`.
    ///
    /// For an oval cone, give [`AngularY`](JointAxis::AngularY) and [`AngularZ`](JointAxis::AngularZ)
    /// limits of their own, each even about 0.
    pub fn swing_twist(
        anchor: RVec3,
        axis: Vec3,
        half_angle: f32,
        twist: RangeInclusive<f32>,
    ) -> Self {
        let joint = Self::new(JointKind::SwingTwist, [anchor; 2], Some([axis; 2])).limits(twist);
        joint
            .limits_on(JointAxis::AngularY, -half_angle..=half_angle)
            .limits_on(JointAxis::AngularZ, -half_angle..=half_angle)
    }

    /// A joint at `frame` that starts out free along and about all three axes. Lock an axis with
    /// limits of `0.0..=0.0`.
    pub fn six_dof(frame: impl Into<Pose>) -> Self {
        let frame = frame.into();
        Self::new(JointKind::SixDof, [RVec3::ZERO; 2], None).world_frames(frame, frame)
    }

    /// Keeps the second body's origin on `path`, which is laid out from `origin` and then moves with
    /// the first body.
    pub fn path(path: JointPath, origin: impl Into<Pose>) -> Self {
        let joint =
            Self::new(JointKind::Path, [RVec3::ZERO; 2], None).world_frames(origin, Pose::IDENTITY);
        Self { path: Some(path), local: [false, true], ..joint }
    }

    /// Makes the first body turn `ratio` times about its axis for each turn of the second about its
    /// own, the opposite way. With a negative ratio they turn the same way.
    ///
    /// It only ties their angles, so give each body a hinge as well. Both must be dynamic, and it
    /// rests while one is not.
    pub fn gear(first_axis: Vec3, second_axis: Vec3, ratio: f32) -> Self {
        let joint = Self::new(JointKind::Gear, [RVec3::ZERO; 2], Some([first_axis, second_axis]));
        joint.ratio(ratio)
    }

    /// Makes the first body, the pinion, turn by `radians_per_metre` as the second slides. The rules of
    /// a [`gear`](Self::gear) apply.
    pub fn rack_and_pinion(pinion_axis: Vec3, rack_axis: Vec3, radians_per_metre: f32) -> Self {
        let joint =
            Self::new(JointKind::RackAndPinion, [RVec3::ZERO; 2], Some([pinion_axis, rack_axis]));
        joint.ratio(radians_per_metre)
    }

    /// A rope from an anchor on each body, over a wheel in the world for each.
    ///
    /// Its length is that of the first side plus [`ratio`](Self::ratio) times that of the second, so
    /// it balances a second body that many times as heavy. It may go slack, and not grow longer.
    pub fn pulley(anchors: [RVec3; 2], wheels: [RVec3; 2]) -> Self {
        Self { pulleys: wheels, ..Self::new(JointKind::Pulley, anchors, None) }
    }

    /// Gives the anchor in each body's own frame, where the axis is then taken to be as well. For the
    /// world, that is the world's frame.
    #[must_use]
    pub fn local_anchors(mut self, first: Vec3, second: Vec3) -> Self {
        (self.frames[0].position, self.frames[1].position) = (to_rvec3(first), to_rvec3(second));
        Self { local: [true; 2], ..self }
    }

    /// Gives the joint's frame in each body's own frame, in place of the anchor and axis.
    #[must_use]
    pub fn local_frames(self, first: impl Into<Pose>, second: impl Into<Pose>) -> Self {
        Self { local: [true; 2], ..self.world_frames(first, second) }
    }

    /// Gives the joint's frame for each body in the world, in place of the anchor and axis.
    #[must_use]
    pub fn world_frames(self, first: impl Into<Pose>, second: impl Into<Pose>) -> Self {
        Self { frames: [first.into(), second.into()], directions: None, local: [false; 2], ..self }
    }

    /// Which constructor made it.
    pub fn kind(&self) -> JointKind {
        self.options.kind
    }

    /// The limits, spring, friction and motor of one axis.
    pub fn axis(&self, axis: JointAxis) -> &AxisSettings {
        &self.options.axes[axis as usize]
    }

    fn with_options(mut self, change: impl FnOnce(&mut JointOptions)) -> Self {
        change(&mut self.options);
        self
    }

    /// The ratio of a gear, a rack and pinion or a pulley.
    #[must_use]
    pub fn ratio(self, ratio: f32) -> Self {
        self.with_options(|options| options.ratio = ratio)
    }

    /// The force above which the joint [breaks](crate::PhysicsEvent::JointBroken), in newtons.
    /// Default: none.
    #[must_use]
    pub fn break_force(self, force: impl Into<Option<f32>>) -> Self {
        self.with_options(|options| options.break_force = force.into())
    }

    /// The torque above which the joint breaks, in N·m. Default: none.
    #[must_use]
    pub fn break_torque(self, torque: impl Into<Option<f32>>) -> Self {
        self.with_options(|options| options.break_torque = torque.into())
    }

    /// Whether the two bodies collide with each other. Default: `true`.
    #[must_use]
    pub fn collide(self, collide: bool) -> Self {
        self.with_options(|options| options.collide = collide)
    }

    /// A disabled joint does nothing. Nor does one on a disabled body. Default: `true`.
    #[must_use]
    pub fn enabled(self, enabled: bool) -> Self {
        self.with_options(|options| options.enabled = enabled)
    }

    /// Solver iterations for this joint and all that it touches, for a chain that stretches. With 0,
    /// the default, those of the world apply.
    #[must_use]
    pub fn iterations(self, velocity: u32, position: u32) -> Self {
        self.with_options(|options| {
            (options.velocity_iterations, options.position_iterations) = (velocity, position)
        })
    }

    /// Yours. Default: 0.
    #[must_use]
    pub fn user_data(self, user_data: u64) -> Self {
        self.with_options(|options| options.user_data = user_data)
    }

    /// Drives the three angles towards `rotation`, that of the second frame as seen from the first,
    /// with a `spring` and at most `max_torque`. A hinge takes the part about its axis.
    #[must_use]
    pub fn rotation_motor(self, rotation: Quat, spring: Spring, max_torque: f32) -> Self {
        let angles = angles_of(rotation.as_dquat()).as_vec3();
        let axes = [JointAxis::AngularX, JointAxis::AngularY, JointAxis::AngularZ];
        let count = if self.kind() == JointKind::Hinge { 1 } else { 3 };
        axes.into_iter().zip(angles.to_array()).take(count).fold(self, |joint, (axis, angle)| {
            joint.motor_on(axis, Motor::position(angle, spring).max_force(max_torque))
        })
    }

    pub(crate) fn of(joint: &JointDesc) -> Self {
        let JointDesc { frames, pulleys, options, .. } = *joint;
        Self {
            frames,
            directions: None,
            local: [true; 2],
            pulleys,
            path: joint.path.clone(),
            options,
        }
    }

    /// Fixes the frames to bodies with these slots and poses.
    pub(crate) fn resolve(
        &self,
        first: Option<(u32, Pose)>,
        second: (u32, Pose),
    ) -> Verdict<Checked<JointDesc>> {
        let (mut frames, mut options) = (self.frames, self.options);
        let poses = [first.map_or(Pose::IDENTITY, |(_, pose)| pose), second.1];
        for end in 0..2 {
            let frame = &mut frames[end];
            if let Some(directions) = self.directions {
                frame.rotation = frame_along(check::unit_vector("axis", directions[end])?);
            }
            if !self.local[end] {
                rules::POSITION.check_each("anchor", frame.position)?;
                let inverse = poses[end].rotation.as_dquat().conjugate();
                let rotation =
                    inverse * check::unit_rotation("rotation", frame.rotation)?.as_dquat();
                let offset = if options.kind.is_geared() {
                    RVec3::ZERO
                } else {
                    frame.position - poses[end].position
                };
                *frame = Pose::new(narrow(inverse * widen(offset)), rotation.normalize().as_quat());
            }
        }
        let [a, b] = [0, 1].map(|end| poses[end].transform_wide(widen(frames[end].position)));
        let length =
            super::frames::length(options.kind, [a, b], self.pulleys, options.ratio) as f32;
        match options.kind {
            JointKind::Distance => _ = options.axes[0].limits.get_or_insert([length; 2]),
            JointKind::Pulley => _ = options.axes[0].limits.get_or_insert([0.0, length]),
            _ => {}
        }
        let (first, second) = (first.map(|(slot, _)| slot), second.0);
        JointDesc { first, second, frames, pulleys: self.pulleys, path: self.path.clone(), options }
            .checked()
    }
}

impl std::ops::Deref for JointSettings {
    type Target = JointOptions;

    fn deref(&self) -> &JointOptions {
        &self.options
    }
}

macro_rules! axis_settings {
    ($($(#[$doc:meta])* $name:ident / $name_on:ident($value:ident: $kind:ty) = $stored:expr;)*) => {
        impl JointSettings {$(
            $(#[$doc])*
            #[must_use]
            pub fn $name(self, $value: $kind) -> Self {
                let axis = self.kind().main_axis();
                self.$name_on(axis, $value)
            }

            #[doc = concat!("[`", stringify!($name), "`](Self::", stringify!($name), ") for an axis of your choice.")]
            #[must_use]
            pub fn $name_on(mut self, axis: JointAxis, $value: $kind) -> Self {
                let own: &mut AxisSettings = &mut self.options.axes[axis as usize];
                own.$name = $stored;
                self
            }
        )*}
    };
}

axis_settings! {
    /// How far the joint may move, in metres, or turn, in radians within ±π. `None` frees it.
    limits / limits_on(range: impl Into<Option<RangeInclusive<f32>>>) = range.into().map(|range| range.into_inner().into());
    /// Makes the limits soft, so that the joint springs back from beyond them. `None` makes them hard.
    spring / spring_on(spring: impl Into<Option<Spring>>) = spring.into();
    /// The force or torque that it takes to move the joint while it has no motor. Default: 0.
    friction / friction_on(friction: f32) = friction;
    /// Drives the joint. `None` switches the motor off.
    motor / motor_on(motor: impl Into<Option<Motor>>) = motor.into();
}
