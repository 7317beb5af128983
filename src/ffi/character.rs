//! Moving a character.

use super::callback::{Guarded, sink};
use super::{ShapeRef, World, sys};
use crate::check::Checked;
use crate::desc::character::{CharacterSettings, GroundState, Stride};
use crate::desc::world::DeltaTime;
use crate::error::BodyError;
use crate::id::SubShapeId;
use crate::math::{RVec3, Vec3, narrow};
use std::ffi::c_void;

/// What a hook lets a character do with a piece of a body.
#[derive(Clone, Copy, PartialEq)]
#[repr(u32)]
pub(crate) enum Passage {
    Blocked = 0,
    WithoutPushing = sys::FJ_DO_NOT_PUSH,
    Through = sys::FJ_PASS_THROUGH,
}

/// Gets the slot, part, point, normal and gap.
type Hook<'a> = &'a dyn Fn(u32, SubShapeId, RVec3, Vec3, f32) -> Passage;

/// Where a move has got a character.
pub(crate) struct Arrival {
    pub position: RVec3,
    pub state: GroundState,
    /// These five mean nothing in the air.
    pub ground: u32,
    pub sub_shape: SubShapeId,
    pub point: RVec3,
    pub normal: Vec3,
    /// Without that of the surface.
    pub ground_velocity: Vec3,
    /// How fast the ceiling that it hit rises.
    pub ceiling: Option<f32>,
}

impl World {
    fn riders(&self, stride: &Stride) -> Vec<sys::FjRider> {
        let rider =
            |&(slot, way): &(u32, Vec3)| sys::FjRider { body: self.live(slot), carry: way.into() };
        stride.ride.riders.iter().map(rider).collect()
    }

    /// Points to `riders`, and leaves the time at zero.
    fn character_move(
        &self,
        slot: u32,
        settings: &Checked<CharacterSettings>,
        stride: &Checked<Stride>,
        riders: &[sys::FjRider],
    ) -> sys::FjCharacterMove {
        sys::FjCharacterMove {
            body: self.live(slot),
            ground: stride.ride.ground.unwrap_or(sys::FJ_NO_BODY),
            carry: stride.ride.way.into(),
            belt: stride.ride.belt.into(),
            riders: riders.as_ptr(),
            rider_count: riders.len(),
            rotation: stride.rotation.into(),
            up: settings.up.into(),
            velocity: stride.velocity.into(),
            gravity: stride.gravity.into(),
            delta_time: 0.0,
            collision_steps: stride.collision_steps,
            max_slope: settings.max_slope,
            step_height: settings.step_height,
            snap_distance: settings.snap_distance,
            mass: settings.mass,
            strength: settings.strength,
            padding: settings.padding,
            stands: stride.stands,
            ..Default::default()
        }
    }

    /// Pushes what is in the way, and leaves moving the body to the caller. `touched` gets the slot,
    /// part, point and normal of each contact, the latest first. A panic of `hook` resumes at the end.
    pub fn move_character(
        &mut self,
        slot: u32,
        settings: &Checked<CharacterSettings>,
        stride: &Checked<Stride>,
        delta_time: Checked<DeltaTime>,
        hook: Option<Hook>,
        mut touched: impl FnMut(u32, SubShapeId, RVec3, Vec3),
    ) -> Result<Arrival, BodyError> {
        let (riders, guarded) = (self.riders(stride), Guarded::new(hook));
        let raw = sys::FjCharacterMove {
            delta_time: delta_time.0,
            hook: hook.and(Some(call_hook)),
            hook_context: (&raw const guarded).cast(),
            ..self.character_move(slot, settings, stride, &riders)
        };
        let mut result = sys::FjCharacterResult::default();
        let mut take = |contacts: &[sys::FjCharacterContact]| {
            for raw in contacts.iter().rev() {
                let sub_shape = SubShapeId::from_bits(raw.sub_shape);
                touched(raw.body, sub_shape, narrow(raw.point), raw.normal.into());
            }
        };
        // SAFETY: we hold the world alone, the slots are live, the values were checked, `riders` and the hook outlive
        // the call, the shim only compares `ground` with other slots, and the sink takes the type that the header names.
        let whole = unsafe {
            sys::fj_character_move(self.as_mut_ptr(), &raw, &mut result, sink(&mut take))
        };
        guarded.finish().resume();
        if !whole {
            return Err(BodyError::TooMuchWork);
        }
        Ok(Arrival {
            position: narrow(result.position),
            state: match result.ground_state {
                sys::FJ_ON_GROUND => GroundState::OnGround,
                sys::FJ_ON_STEEP_GROUND => GroundState::OnSteepGround,
                _ => GroundState::InAir,
            },
            ground: result.ground.body,
            sub_shape: SubShapeId::from_bits(result.ground.sub_shape),
            point: narrow(result.ground.point),
            normal: result.ground.normal.into(),
            ground_velocity: result.ground_velocity.into(),
            ceiling: result.hit_ceiling.then_some(result.ceiling_speed),
        })
    }

    /// Whether it would have room for `shape` where the stride's ride takes it.
    pub fn character_fits(
        &self,
        slot: u32,
        settings: &Checked<CharacterSettings>,
        stride: &Checked<Stride>,
        shape: &ShapeRef,
    ) -> Result<bool, BodyError> {
        let (riders, mut fits) = (self.riders(stride), false);
        let raw = self.character_move(slot, settings, stride, &riders);
        // SAFETY: the world and the shape are borrowed and only read, the slots are live, and `riders`
        // outlives the call.
        let whole =
            unsafe { sys::fj_character_fits(self.as_ptr(), &raw, shape.as_ptr(), &mut fits) };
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

unsafe extern "C" fn call_hook(
    context: *const c_void,
    contact: *const sys::FjCharacterContact,
    gap: f32,
) -> u32 {
    // SAFETY: `context` is the local of `World::move_character`, on this thread, and `contact` one of the shim.
    let (hook, raw) = unsafe { (&*context.cast::<Guarded<Option<Hook>>>(), &*contact) };
    let (part, point) = (SubShapeId::from_bits(raw.sub_shape), narrow(raw.point));
    let answer =
        hook.run(|hook| hook.map(|hook| hook(raw.body, part, point, raw.normal.into(), gap)));
    answer.flatten().unwrap_or(Passage::Blocked) as u32
}
