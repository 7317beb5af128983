//! Jolt's shapes.

use super::callback::sink;
use super::sys;
use crate::check::Checked;
use crate::desc::part::{Grip, PartSettings};
use crate::desc::{Offset, Placement, Scale};
use crate::error::ShapeError;
use crate::geometry::bounds::Bounds;
use crate::geometry::height_field::Field;
use crate::geometry::hull::Hull;
use crate::geometry::mesh::Tree;
use crate::geometry::primitive::{Primitive, Taper};
use crate::geometry::solid::Solid;
use crate::math::Pose;
use glam::{DVec3, Vec3};
use std::ptr::NonNull;

/// One counted reference to a Jolt shape, given back on drop.
pub(crate) struct ShapeRef {
    pointer: NonNull<sys::FjShape>,
    form: Form,
}

/// Which of the shim's readers may be used on a shape.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Primitive,
    /// A mesh or a height field, with the buffer that it owns.
    Packed(*const [u8]),
    Other,
}

// SAFETY: Jolt counts references atomically, so any thread may give back the last one.
unsafe impl Send for ShapeRef {}
// SAFETY: the shim never changes a shape after handing it out, so shared access only reads.
unsafe impl Sync for ShapeRef {}

impl Drop for ShapeRef {
    fn drop(&mut self) {
        // SAFETY: `self` owns exactly one reference, and the pointer is not used again.
        unsafe { sys::fj_shape_release(self.as_ptr()) }
    }
}

type Made = Result<ShapeRef, ShapeError>;

fn make(form: Form, construct: impl FnOnce(*mut sys::FjMessage) -> *mut sys::FjShape) -> Made {
    if !super::start() {
        return Err(ShapeError::InitFailed);
    }
    let mut message = sys::FjMessage::default();
    let pointer = NonNull::new(construct(&mut message)).ok_or_else(|| {
        let text = message.text.split(|&byte| byte == 0).next().unwrap_or_default();
        ShapeError::Rejected(String::from_utf8_lossy(text).into_owned())
    })?;
    Ok(ShapeRef { pointer, form })
}

impl ShapeRef {
    pub(super) fn as_ptr(&self) -> *const sys::FjShape {
        self.pointer.as_ptr()
    }

    pub fn primitive(primitive: &Checked<Primitive>) -> Made {
        let tapered =
            |taper: Taper, last| [taper.half_height, taper.top_radius, taper.bottom_radius, last];
        let (kind, values): (u32, &[f32]) = match **primitive {
            Primitive::Sphere { radius } => (sys::FJ_SPHERE, &[radius]),
            Primitive::Box { half_extent, convex_radius } => {
                (sys::FJ_BOX, &half_extent.extend(convex_radius).to_array())
            }
            Primitive::Capsule { half_height, radius } => (sys::FJ_CAPSULE, &[half_height, radius]),
            Primitive::Cylinder { half_height, radius, convex_radius } => {
                (sys::FJ_CYLINDER, &[half_height, radius, convex_radius])
            }
            Primitive::TaperedCapsule(taper) => {
                (sys::FJ_TAPERED_CAPSULE, &tapered(taper, primitive.density_for_jolt()))
            }
            Primitive::TaperedCylinder { taper, convex_radius } => {
                (sys::FJ_TAPERED_CYLINDER, &tapered(taper, convex_radius))
            }
            Primitive::Triangle { corners: [a, b, c] } => {
                (sys::FJ_TRIANGLE, &[a.x, a.y, a.z, b.x, b.y, b.z, c.x, c.y, c.z])
            }
            Primitive::Plane { normal, constant, half_extent } => {
                (sys::FJ_PLANE, &[normal.x, normal.y, normal.z, constant, half_extent])
            }
            Primitive::Empty => (sys::FJ_EMPTY, &[]),
        };
        // SAFETY: `values` holds as many checked numbers as the header lists for `kind`.
        make(Form::Primitive, |error| unsafe {
            sys::fj_shape_new_primitive(kind, values.as_ptr(), error)
        })
    }

    pub fn hull(hull: &Checked<Hull>) -> (Made, Solid) {
        let (record, solid) = hull.jolt_record();
        // SAFETY: the record is derived from a hull whose counts and indices were checked.
        (unsafe { Self::from_record([&record]) }, solid)
    }

    pub fn height_field(field: &Checked<Field>) -> Made {
        // SAFETY: the check proves the data's length, and that Jolt's walk stays in the grid.
        unsafe { Self::from_record([&field.record_prefix(), field.data]) }.map(Self::into_packed)
    }

    pub fn mesh(tree: &Checked<Tree>) -> Made {
        // SAFETY: the check proves every offset, count and index in the tree, and its depth.
        unsafe { Self::from_record([&tree.record_prefix(), tree.bytes]) }.map(Self::into_packed)
    }

    /// # Safety
    /// The parts must make one valid record of a shape without children.
    unsafe fn from_record<const N: usize>(parts: [&[u8]; N]) -> Made {
        let parts = parts.map(sys::FjBytes::from);
        // SAFETY: the caller vouches for the record, and the parts outlive the call.
        make(Form::Other, |error| unsafe { sys::fj_shape_from_record(parts.as_ptr(), N, error) })
    }

    fn into_packed(mut self) -> Self {
        // SAFETY: the callers above have just made a mesh, or a height field with a buffer.
        let bytes = unsafe { sys::fj_shape_buffer(self.as_ptr()) };
        self.form = Form::Packed(std::ptr::slice_from_raw_parts(bytes.data, bytes.size));
        self
    }

    fn placed(&self, placement: &Checked<Placement>) -> sys::FjChild {
        let Placement { position, rotation } = **placement;
        sys::FjChild { shape: self.as_ptr(), position: position.into(), rotation: rotation.into() }
    }

    pub fn compound<'a>(
        children: impl Iterator<Item = (&'a Self, &'a Checked<Placement>)>,
    ) -> Made {
        let children: Vec<_> = children.map(|(shape, placement)| shape.placed(placement)).collect();
        // SAFETY: the children are borrowed for the call, and Jolt takes its own references.
        make(Form::Other, |error| unsafe {
            sys::fj_shape_new_compound(children.as_ptr(), children.len(), error)
        })
    }

    pub fn rotated_translated(&self, placement: &Checked<Placement>) -> Made {
        let child = self.placed(placement);
        // SAFETY: `self` is alive for the call, and Jolt takes its own reference.
        make(Form::Other, |error| unsafe { sys::fj_shape_new_rotated_translated(&child, error) })
    }

    pub fn scaled(&self, scale: &Checked<Scale>) -> Made {
        let scale = scale.0.to_array();
        // SAFETY: `self` is alive for the call, Jolt takes its own reference, and reads three floats.
        make(Form::Other, |error| unsafe {
            sys::fj_shape_new_scaled(self.as_ptr(), scale.as_ptr(), error)
        })
    }

    pub fn offset_center_of_mass(&self, offset: &Checked<Offset>) -> Made {
        let offset = offset.1.to_array();
        // SAFETY: `self` is alive for the call, Jolt takes its own reference, and reads three floats.
        make(Form::Other, |error| unsafe {
            sys::fj_shape_new_offset_center_of_mass(self.as_ptr(), offset.as_ptr(), error)
        })
    }

    pub fn part(&self, settings: &Checked<PartSettings>) -> Made {
        let part = sys::FjPart {
            name: settings.user_data,
            grip: settings.grip().into(),
            mass_scale: settings.mass_scale(),
            layer: settings.layer.unwrap_or_default(),
            collides_with: settings.collides_with.unwrap_or_default(),
            has_layer: settings.layer.is_some(),
            has_collides_with: settings.collides_with.is_some(),
            sensor: settings.sensor,
            reports: settings.report_contacts,
        };
        // SAFETY: `self` is alive for the call, Jolt takes its own reference, and the values were checked.
        make(Form::Other, |_| unsafe { sys::fj_shape_new_part(self.as_ptr(), &part) })
    }

    /// For a new shape without children. `cells` has a height field's materials, and how many are in a row.
    pub fn with_grips<'a>(
        self,
        grips: impl Iterator<Item = &'a Checked<Grip>>,
        (cells, per_row): (&[u8], u32),
    ) -> Self {
        let grips: Vec<sys::FjGrip> = grips.map(|grip| (**grip).into()).collect();
        let is_whole = grips.len() == 1 || cells.len() == (per_row * per_row) as usize;
        assert!(is_whole && cells.iter().all(|&cell| usize::from(cell) < grips.len()));
        let shape = self.pointer.as_ptr();
        // SAFETY: nothing else refers to the shape yet. Each cell has a grip, and the shim copies both lists.
        unsafe {
            sys::fj_shape_set_grips(shape, grips.as_ptr(), grips.len(), cells.into(), per_row)
        };
        self
    }

    /// A mesh's tree or a height field's data, where Jolt keeps it. Empty for other shapes.
    #[inline]
    pub fn buffer(&self) -> &[u8] {
        match self.form {
            // SAFETY: the shape owns these bytes and never changes them, and `self` keeps it alive.
            Form::Packed(bytes) => unsafe { &*bytes },
            _ => &[],
        }
    }

    /// How Jolt tessellates a primitive. Empty for other shapes.
    pub fn primitive_triangles(&self) -> Vec<[DVec3; 3]> {
        let mut all = Vec::new();
        if self.form == Form::Primitive {
            let widen =
                |corners: &[[f32; 3]; 3]| corners.map(|corner| Vec3::from(corner).as_dvec3());
            let mut take = |triangles: &[[[f32; 3]; 3]]| all.extend(triangles.iter().map(widen));
            // SAFETY: the shape is a primitive, and the sink takes nine floats an item.
            unsafe { sys::fj_shape_convex_triangles(self.as_ptr(), sink(&mut take)) };
        }
        all
    }

    /// In bytes, without children.
    pub fn memory(&self) -> usize {
        // SAFETY: the shape is alive, and is only read.
        unsafe { sys::fj_shape_memory(self.as_ptr()) }
    }

    pub fn bounds_at(&self, pose: &Checked<Pose>) -> Bounds {
        let mut corners = [[0.0; 3]; 2];
        // SAFETY: the shape is alive, and `corners` has room for the six doubles written.
        unsafe {
            sys::fj_shape_bounds(self.as_ptr(), &(**pose).into(), corners.as_mut_ptr().cast())
        };
        Bounds { min: corners[0].into(), max: corners[1].into() }
    }
}

impl From<Grip> for sys::FjGrip {
    fn from(Grip { friction, restitution }: Grip) -> Self {
        Self { friction: friction.unwrap_or(-1.0), restitution: restitution.unwrap_or(-1.0) }
    }
}
