//! The states of single things, as messages. They reuse the records of a file, and are not frozen.

use super::bodies::{Drive, Motion};
use super::characters::{Ground, check_moves};
use super::contacts::{read_cache, write_cache};
use super::joints::Motor;
use super::ragdolls::RagdollMode;
use super::record::{Record, record};
use super::stream::{Input, Output};
use super::values::{Maybe, Vector};
use super::vehicles::{Driver, Drivetrain, WheelState};
use crate::body::BodySettings;
use crate::check::{Check, Rule, Verdict};
use crate::desc::body::Properties;
use crate::ffi;
use crate::limits::rules;
use crate::state::{BodyState, CharacterState, JointPart, RagdollState, VehicleState};
use crate::stored::Reader;

pub(crate) trait Message: Sized {
    fn payload(&self) -> Vec<u8>;
    fn from_payload(payload: Reader) -> Verdict<Self>;
}

trait State: Sized {
    fn write(&self, out: &mut Output);
    fn read(input: &mut Input) -> Verdict<Self>;
}

impl<T: State> Message for T {
    fn payload(&self) -> Vec<u8> {
        Output::row_bytes(|out| self.write(out))
    }

    fn from_payload(payload: Reader) -> Verdict<Self> {
        let mut input = Input::of_rows(payload.0, 0);
        let state = Self::read(&mut input)?;
        input.reader.end().map(|()| state)
    }
}

impl State for BodyState {
    fn write(&self, out: &mut Output) {
        let Self { slot, motion, center, drive, contacts, is_disturbed } = self;
        u32::store(slot, out);
        Motion::store(motion.raw(), out);
        Vector::store(center, out);
        Drive::store(drive, out);
        write_cache(contacts, out);
        bool::store(is_disturbed, out);
    }

    fn read(input: &mut Input) -> Verdict<Self> {
        let (slot, motion) = (u32::load(input, "the slot")?, Motion::load(input, "the motion")?);
        // The body that takes it may allow less.
        let any = Properties { enabled: motion.active, ..BodySettings::new_dynamic().properties };
        let (center, drive) =
            (Vector::load(input, "the centre")?, Drive::load(input, "the target")?);
        // Each level of a shape can move it by as much as a shape reaches.
        Rule::from(-1e7, 1e7, "m").check_each("the centre of mass", center)?;
        let delta_time = input.reader.get("the last step's length")?;
        let mut cache = Input::of_rows(input.reader.bytes("the contacts")?, 0);
        let contacts = read_cache(delta_time, &mut cache)?;
        cache.reader.end()?;
        let is_disturbed = bool::load(input, "whether it was disturbed")?;
        Ok(Self {
            slot,
            motion: ffi::Motion::new(motion, &any)?,
            center,
            drive,
            contacts,
            is_disturbed,
        })
    }
}

impl State for CharacterState {
    fn write(&self, out: &mut Output) {
        let Self { body, flight, drift, velocity, ground } = self;
        body.write(out);
        <[Vector; 3]>::store(&[*flight, *drift, *velocity], out);
        Maybe::<Ground>::store(ground, out);
    }

    fn read(input: &mut Input) -> Verdict<Self> {
        let body = BodyState::read(input)?;
        let velocities @ [flight, drift, velocity] = <[Vector; 3]>::load(input, "the velocities")?;
        let ground = Maybe::<Ground>::load(input, "the ground")?;
        check_moves(velocities, ground).map(|()| Self { body, flight, drift, velocity, ground })
    }
}

impl State for VehicleState {
    fn write(&self, out: &mut Output) {
        let Self { body, input, drivetrain, wheels } = self;
        body.write(out);
        Driver::store(input, out);
        Drivetrain::store(drivetrain, out);
        Vec::<WheelState>::store(wheels, out);
    }

    fn read(input: &mut Input) -> Verdict<Self> {
        Ok(Self {
            body: BodyState::read(input)?,
            input: Driver::load(input, "the input")?.checked()?,
            drivetrain: Drivetrain::load(input, "the drivetrain")?,
            wheels: Vec::<WheelState>::load(input, "the wheels")?,
        })
    }
}

record!(Joint for JointPart { enabled: bool, motors: [Maybe<Motor>; 6], solver: Vec<f32> });

impl State for RagdollState {
    fn write(&self, out: &mut Output) {
        let Self { mode, blend_left, bones, joints } = self;
        RagdollMode::store(mode, out);
        f32::store(blend_left, out);
        for (bone, joint) in bones.iter().zip(joints) {
            Maybe::<Joint>::store(joint, out);
            bool::store(&bone.is_some(), out);
            bone.iter().for_each(|bone| bone.write(out));
        }
    }

    fn read(input: &mut Input) -> Verdict<Self> {
        let (mode, blend_left) =
            (RagdollMode::load(input, "the mode")?, f32::load(input, "the blend")?);
        let (mut bones, mut joints) = (Vec::new(), Vec::new());
        while !input.reader.0.is_empty() {
            rules::BONES.check("bones.len()", bones.len() + 1)?;
            joints.push(Maybe::<Joint>::load(input, "a joint")?);
            bones.push(
                bool::load(input, "a bone's flag")?.then(|| BodyState::read(input)).transpose()?,
            );
        }
        Ok(Self { mode, blend_left, bones, joints })
    }
}
