//! Queries on a world's bodies, or on one posed shape.

use super::callback::{Guarded, sink};
use super::{RawHit, ShapeRef, World, sys};
use crate::check::Checked;
use crate::desc::{Direction, Point, Reach};
use crate::error::QueryError;
use crate::math::{Aabb, Pose, widen};
use std::ffi::c_void;
use std::marker::PhantomData;

/// After an error, the hits that were taken mean nothing.
type Searched = Result<(), QueryError>;

type Accept<'a> = Option<&'a (dyn Fn(u32) -> bool + Sync)>;
/// Gets a slot and a sub-shape id.
type AcceptPart<'a> = Option<&'a (dyn Fn(u32, u32) -> bool + Sync)>;

#[derive(Clone, Copy)]
#[repr(u32)]
pub(crate) enum Mode {
    Closest = sys::FJ_CLOSEST,
    Any = sys::FJ_ANY,
    All = sys::FJ_ALL,
}

pub(crate) struct Ray(sys::FjRay);

impl Ray {
    #[inline]
    pub fn new(origin: Checked<Point>, direction: Checked<Direction>) -> Self {
        Self(sys::FjRay { origin: widen(origin.1).into(), direction: direction.0.into() })
    }
}

/// What is cast or looks for overlaps: a posed shape or a point, and how far beyond it.
pub(crate) struct Probe<'a>(sys::FjProbe, PhantomData<&'a ShapeRef>);

impl<'a> Probe<'a> {
    pub fn new(shape: Option<&'a ShapeRef>, pose: &Checked<Pose>, margin: Checked<Reach>) -> Self {
        let shape = shape.map_or(std::ptr::null(), ShapeRef::as_ptr);
        Self(
            sys::FjProbe { shape, pose: (**pose).into(), direction: [0.0; 3], margin: margin.1 },
            PhantomData,
        )
    }

    pub fn moving(mut self, direction: Checked<Direction>) -> Self {
        self.0.direction = direction.0.into();
        self
    }
}

/// What a query runs against.
#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    raw: sys::FjTarget,
    accept: Accept<'a>,
    accept_part: AcceptPart<'a>,
}

impl<'a> Target<'a> {
    #[inline]
    pub fn world(
        world: &'a World,
        layers: u32,
        [sensors, layerless]: [bool; 2],
        accept: Accept<'a>,
    ) -> Self {
        let world = world.as_ptr();
        Self {
            raw: sys::FjTarget { world, layers, sensors, layerless, ..Default::default() },
            accept,
            accept_part: None,
        }
    }

    /// The world's soft bodies, in place of the rigid ones.
    pub fn soft(mut self) -> Self {
        self.raw.soft = true;
        self
    }

    #[inline]
    pub fn sifted(mut self, back_faces: bool, accept_part: AcceptPart<'a>) -> Self {
        self.raw.fronts_only = !back_faces;
        Self { accept_part, ..self }
    }

    pub fn shape(shape: &'a ShapeRef, pose: &Checked<Pose>) -> Self {
        let raw =
            sys::FjTarget { shape: shape.as_ptr(), pose: (**pose).into(), ..Default::default() };
        Self { raw, accept: None, accept_part: None }
    }

    /// Lends `query` the target with its filter, and resumes a panic of that filter afterwards.
    #[inline]
    fn lend<R>(mut self, query: impl FnOnce(&sys::FjTarget) -> R) -> R {
        if self.accept.is_none() && self.accept_part.is_none() {
            return query(&self.raw);
        }
        let accept = Guarded::new((self.accept, self.accept_part));
        self.raw.accept = self.accept.and(Some(call_accept));
        self.raw.accept_part = self.accept_part.and(Some(call_accept_part));
        self.raw.accept_context = (&raw const accept).cast();
        let outcome = query(&self.raw);
        accept.finish().resume();
        outcome
    }

    #[inline]
    fn search(self, query: impl FnOnce(&sys::FjTarget) -> bool) -> Searched {
        if self.lend(query) { Ok(()) } else { Err(QueryError::TooMuchWork) }
    }

    #[inline]
    pub fn cast_ray(self, ray: &Ray, mode: Mode, mut take: impl FnMut(&[RawHit])) -> Searched {
        // SAFETY: the target is borrowed and only read, and the sink takes hits.
        self.search(|target| unsafe {
            sys::fj_cast_ray(target, &ray.0, mode as u32, sink(&mut take))
        })
    }

    pub fn cast_shape(
        self,
        probe: &Probe,
        mode: Mode,
        mut take: impl FnMut(&[RawHit]),
    ) -> Searched {
        // SAFETY: the target and the shape are borrowed and only read, and the sink takes hits.
        self.search(|target| unsafe {
            sys::fj_cast_shape(target, &probe.0, mode as u32, sink(&mut take))
        })
    }

    pub fn overlap(self, probe: &Probe, mode: Mode, mut take: impl FnMut(&[RawHit])) -> Searched {
        // SAFETY: the target and the probe's shape are borrowed and only read, and the sink takes hits.
        self.search(|target| unsafe {
            sys::fj_overlap(target, &probe.0, mode as u32, sink(&mut take))
        })
    }

    pub fn collide_point(self, point: Checked<Point>, mut take: impl FnMut(&[RawHit])) -> Searched {
        let point = widen(point.1).to_array();
        // SAFETY: the target is borrowed and only read, the point is three doubles, and the sink takes hits.
        self.search(|target| unsafe {
            sys::fj_collide_point(target, point.as_ptr(), sink(&mut take))
        })
    }

    pub fn overlap_bounds(
        self,
        bounds: &Checked<Aabb>,
        radius: Checked<Reach>,
        mut take: impl FnMut(&[u32]),
    ) {
        assert!(!self.raw.world.is_null());
        let [min, max] = [bounds.min, bounds.max].map(|corner| widen(corner).to_array());
        // SAFETY: the target is a borrowed world, each corner is three doubles, and the sink takes slots.
        self.lend(|target| unsafe {
            sys::fj_overlap_bounds(target, min.as_ptr(), max.as_ptr(), radius.1, sink(&mut take))
        });
    }
}

unsafe extern "C" fn call_accept(context: *const c_void, slot: u32) -> bool {
    // SAFETY: `context` is the local of `Target::lend`, which is `Sync` and outlives the query.
    let accept = unsafe { &*context.cast::<Guarded<(Accept, AcceptPart)>>() };
    accept.run(|(accept, _)| accept.is_none_or(|accept| accept(slot))).unwrap_or(false)
}

unsafe extern "C" fn call_accept_part(context: *const c_void, slot: u32, sub_shape: u32) -> bool {
    // SAFETY: as above.
    let accept = unsafe { &*context.cast::<Guarded<(Accept, AcceptPart)>>() };
    accept.run(|(_, accept)| accept.is_none_or(|accept| accept(slot, sub_shape))).unwrap_or(false)
}
