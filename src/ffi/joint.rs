//! A world's joints.

use super::{World, sys};
use crate::check::{self, Checked, Rule, Verdict};
use crate::desc::joint::{AxisSettings, JointDesc, JointKind, Motor, PathRotation, Spring};
use crate::math::widen;

fn code(kind: JointKind) -> u32 {
    match kind {
        JointKind::Fixed => sys::FJ_JOINT_FIXED,
        JointKind::Point => sys::FJ_JOINT_POINT,
        JointKind::Distance => sys::FJ_JOINT_DISTANCE,
        JointKind::Hinge => sys::FJ_JOINT_HINGE,
        JointKind::Slider => sys::FJ_JOINT_SLIDER,
        JointKind::Cone => sys::FJ_JOINT_CONE,
        JointKind::SwingTwist => sys::FJ_JOINT_SWING_TWIST,
        JointKind::SixDof => sys::FJ_JOINT_SIX_DOF,
        JointKind::Path => sys::FJ_JOINT_PATH,
        JointKind::Gear => sys::FJ_JOINT_GEAR,
        JointKind::RackAndPinion => sys::FJ_JOINT_RACK_AND_PINION,
        JointKind::Pulley => sys::FJ_JOINT_PULLEY,
    }
}

fn layout(kind: JointKind) -> sys::FjJointLayout {
    // SAFETY: it is a constant, which no code has to set.
    unsafe { sys::fj_joint_layouts[code(kind) as usize] }
}

fn state_length(kind: JointKind) -> usize {
    (layout(kind).impulses + 3 * layout(kind).directions) as usize
}

/// What a joint carries from one step to the next. Always valid for its kind.
#[derive(Clone, Copy)]
pub(crate) struct JointState {
    kind: JointKind,
    raw: sys::FjJointState,
}

impl JointState {
    pub fn values(&self) -> &[f32] {
        &self.raw.values[..state_length(self.kind)]
    }

    fn of(kind: JointKind, raw: sys::FjJointState) -> Verdict<Self> {
        let state = Self { kind, raw };
        let (impulses, directions) = state.values().split_at(layout(kind).impulses as usize);
        impulses.iter().try_for_each(|&impulse| {
            Rule::from(-1e30, 1e30, "").check("an impulse", impulse).map(drop)
        })?;
        directions
            .as_chunks()
            .0
            .iter()
            .try_for_each(|&direction| super::check_direction(direction))?;
        Ok(state)
    }

    pub fn new(kind: JointKind, values: &[f32]) -> Verdict<Self> {
        check::length("the state", values.len(), state_length(kind), "as its kind has")?;
        let mut raw = sys::FjJointState::default();
        raw.values[..values.len()].copy_from_slice(values);
        Self::of(kind, raw)
    }

    /// The angle by which a gear or a pinion is ahead.
    pub fn lead(&self) -> f32 {
        if self.kind.is_geared() { self.raw.values[1] } else { 0.0 }
    }

    pub fn set_lead(&mut self, lead: f32) -> Verdict {
        let most = if self.kind.is_geared() { sys::FJ_MOST_GEAR_LEAD as f32 } else { 0.0 };
        Rule::from(-most, most, "rad").check("a gear's lead", lead)?;
        if self.kind.is_geared() {
            self.raw.values[1] = lead;
        }
        Ok(())
    }

    /// The magnitudes of the linear and the angular impulse.
    pub fn impulses(&self) -> [f32; 2] {
        let (layout, mut squares) = (layout(self.kind), [0.0; 2]);
        for (&part, at) in self.raw.values.iter().zip(0..layout.impulses) {
            squares[(layout.angular >> at & 1) as usize] += f64::from(part) * f64::from(part);
        }
        squares.map(|sum| sum.sqrt() as f32)
    }
}

impl From<Spring> for sys::FjSpring {
    fn from(Spring { strength, damping, by_frequency }: Spring) -> Self {
        Self { strength, damping, by_frequency }
    }
}

impl From<AxisSettings> for sys::FjJointAxis {
    fn from(axis: AxisSettings) -> Self {
        let (motor, [min, max]) =
            (axis.motor.unwrap_or(Motor::NONE), axis.limits.unwrap_or_default());
        Self {
            min,
            max,
            limited: axis.limits.is_some(),
            spring: axis.spring.unwrap_or(Spring::NONE).into(),
            friction: axis.friction,
            motor: motor.velocity.map_or(0, |_| sys::FJ_MOTOR_VELOCITY)
                | motor.position.map_or(0, |_| sys::FJ_MOTOR_POSITION),
            target_position: motor.position.unwrap_or_default(),
            target_velocity: motor.velocity.unwrap_or_default(),
            max_force: motor.max_force,
            motor_spring: motor.spring.into(),
        }
    }
}

impl World {
    /// Makes the joint, in place of any in that slot.
    pub fn set_joint(&mut self, slot: u32, joint: &Checked<JointDesc>, state: Option<&JointState>) {
        let options = &joint.options;
        assert!(state.is_none_or(|state| state.kind == options.kind));
        self.release_bodies_of(slot);
        for body in joint.body_slots() {
            let body = self.live(body);
            *self.joint_counts.entry(body).or_default() += 1;
        }
        self.joints.resize(self.joints.len().max(slot as usize + 1), None);
        self.joints[slot as usize] = Some((options.kind, joint.first, joint.second));
        self.may_break.resize(self.joints.len(), false);
        self.may_break[slot as usize] = options.break_force.or(options.break_torque).is_some();

        let points = joint.path.iter().flat_map(|path| path.points.iter());
        let points = points.map(|point| sys::FjPathPoint {
            position: point.position.into(),
            tangent: point.tangent.into(),
            normal: point.normal.into(),
        });
        let points: Vec<_> = points.collect();
        let desc = sys::FjJointDesc {
            kind: code(options.kind),
            bodies: [joint.first.unwrap_or(sys::FJ_NO_BODY), joint.second],
            frames: joint.frames.map(Into::into),
            axes: options.axes.map(Into::into),
            ratio: options.ratio,
            pulleys: joint.pulleys.map(|pulley| widen(pulley).into()),
            path: points.as_ptr(),
            path_count: points.len(),
            looping: joint.path.as_ref().is_some_and(|path| path.looping),
            path_rotation: match joint.path.as_ref().map(|path| path.rotation).unwrap_or_default() {
                PathRotation::Free => sys::FJ_PATH_FREE,
                PathRotation::Roll => sys::FJ_PATH_ROLL,
                PathRotation::Yaw => sys::FJ_PATH_YAW,
                PathRotation::Follow => sys::FJ_PATH_FOLLOW,
            },
            velocity_iterations: options.velocity_iterations,
            position_iterations: options.position_iterations,
            enabled: options.enabled,
            collide: options.collide,
        };
        let state = state.map_or(std::ptr::null(), |state| &state.raw);
        // SAFETY: we hold the world alone, the description was checked, the state is of its kind, and
        // its bodies are live and now counted, so they cannot be removed before it.
        unsafe { sys::fj_joint_set(self.as_mut_ptr(), slot, &desc, state) }
    }

    /// Returns whether the slot held a joint.
    fn release_bodies_of(&mut self, slot: u32) -> bool {
        let Some((_, first, second)) = self.joints.get_mut(slot as usize).and_then(Option::take)
        else {
            return false;
        };
        for body in first.into_iter().chain([second]) {
            self.joint_counts.entry(body).and_modify(|count| *count -= 1);
        }
        true
    }

    pub fn remove_joint(&mut self, slot: u32) {
        assert!(self.release_bodies_of(slot), "slot {slot} holds no joint");
        // SAFETY: we hold the world alone, and the slot held a joint.
        unsafe { sys::fj_joint_remove(self.as_mut_ptr(), slot) }
    }

    fn joint_kind(&self, slot: u32) -> JointKind {
        self.joints[slot as usize].expect("the slot holds a joint").0
    }

    /// `None` if the solver has overflowed, and the joint had better start cold.
    pub fn joint_state(&self, slot: u32) -> Option<JointState> {
        let (kind, mut raw) = (self.joint_kind(slot), sys::FjJointState::default());
        // SAFETY: the world is only read, and the slot holds a joint.
        unsafe { sys::fj_joint_state(self.as_ptr(), slot, &mut raw) };
        JointState::of(kind, raw).ok()
    }

    pub fn place_on_path(&self, slot: u32) -> f32 {
        assert_eq!(self.joint_kind(slot), JointKind::Path);
        // SAFETY: the world is only read, and the slot holds a path joint.
        unsafe { sys::fj_joint_path_position(self.as_ptr(), slot) }
    }
}
