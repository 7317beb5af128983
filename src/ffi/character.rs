//! Moving a character.

use super::callback::sink;
use super::{ShapeRef, World, sys};
use crate::check::Checked;
use crate::desc::character::{CharacterSettings, GroundState, Stride};
use crate::desc::world::DeltaTime;
use crate::error::BodyError;
use crate::id::SubShapeId;
use crate::math::{RVec3, Vec3, narrow};

/// Where a move has got a character.
pub(crate) struct Arrival {
    pub position: RVec3,
    pub state: GroundState,
    /// These four mean nothing in the air.
    pub ground: u32,
    pub sub_shape: SubShapeId,
    pub point: RVec3,
    pub normal: Vec3,
    pub hit_ceiling: bool,
}

impl World {
    /// Pushes what is in the way, and leaves moving the body to the caller. `touched` gets the slot,
    /// part, point and normal of each contact, the latest first.
    pub fn move_character(
        &mut self,
        slot: u32,
        settings: &Checked<CharacterSettings>,
        stride: &Checked<Stride>,
        delta_time: Checked<DeltaTime>,
        mut touched: impl FnMut(u32, SubShapeId, RVec3, Vec3),
    ) -> Result<Arrival, BodyError> {
        let (ground, carry) = stride.carried.unwrap_or((sys::FJ_NO_BODY, Vec3::ZERO));
        let raw = sys::FjCharacterMove {
            body: self.live(slot),
            ground,
            carry: carry.into(),
            rotation: stride.rotation.into(),
            up: settings.up.into(),
            velocity: stride.velocity.into(),
            gravity: stride.gravity.into(),
            delta_time: delta_time.0,
            max_slope: settings.max_slope,
            step_height: settings.step_height,
            snap_distance: if stride.snap { settings.snap_distance } else { 0.0 },
            mass: settings.mass,
            strength: settings.strength,
            padding: settings.padding,
        };
        let mut result = sys::FjCharacterResult::default();
        let mut take = |contacts: &[sys::FjCharacterContact]| {
            for raw in contacts.iter().rev() {
                let sub_shape = SubShapeId::from_bits(raw.sub_shape);
                touched(raw.body, sub_shape, narrow(raw.point), raw.normal.into());
            }
        };
        // SAFETY: we hold the world alone, the slot is live, the values were checked, the shim only
        // compares `ground` with other slots, and the sink takes the type that the header names.
        if !unsafe { sys::fj_character_move(self.as_mut_ptr(), &raw, &mut result, sink(&mut take)) }
        {
            return Err(BodyError::TooMuchWork);
        }
        Ok(Arrival {
            position: narrow(result.position),
            state: match result.ground_state {
                sys::FJ_ON_GROUND => GroundState::OnGround,
                sys::FJ_ON_STEEP_GROUND => GroundState::OnSteepGround,
                _ => GroundState::InAir,
            },
            ground: result.ground,
            sub_shape: SubShapeId::from_bits(result.ground_sub_shape),
            point: narrow(result.ground_point),
            normal: result.ground_normal.into(),
            hit_ceiling: result.hit_ceiling,
        })
    }

    pub fn character_fits(&self, slot: u32, shape: &ShapeRef) -> Result<bool, BodyError> {
        let mut fits = false;
        // SAFETY: the world and the shape are borrowed and only read, and the slot is live.
        let whole = unsafe {
            sys::fj_character_fits(self.as_ptr(), self.live(slot), shape.as_ptr(), &mut fits)
        };
        if whole { Ok(fits) } else { Err(BodyError::TooMuchWork) }
    }

    pub fn set_character_ground(&mut self, slot: u32, ground: Option<u32>) {
        // SAFETY: we hold the world alone, the slot is live, and the shim only compares `ground`.
        unsafe {
            sys::fj_character_set_ground(
                self.as_mut_ptr(),
                self.live(slot),
                ground.unwrap_or(sys::FJ_NO_BODY),
            )
        }
    }
}
