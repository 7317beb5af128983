//! Collision shapes: making them, asking them, and saving and restoring them.

mod compound;
pub(crate) mod cooked;
mod decorated;
mod dimensions;
mod facts;
mod height_field;
mod hull;
mod inspect;
mod material;
mod mesh;
mod part;
mod primitive;
mod scale;

pub use compound::{CompoundChild, CompoundSubShape, MutableCompound};
pub use dimensions::ShapeDimensions;
pub(crate) use facts::{Facts, Mobility};
pub use height_field::HeightFieldSettings;
pub use inspect::{ShapeKind, Surface};
pub use material::PhysicsMaterial;
pub use mesh::{DroppedTriangles, MeshSettings};

use crate::check::Checked;
use crate::desc::Placement;
use crate::desc::part::PartSettings;
use crate::ffi::ShapeRef;
use crate::geometry::hull::Hull;
use crate::geometry::primitive::Primitive;
use glam::Vec3;
use std::fmt;
use std::sync::{Arc, OnceLock};

/// The convex radius of a shape that is given none, in metres.
fn default_convex_radius(least_half_extent: f32) -> f32 {
    if least_half_extent > 0.0 { (0.2 * least_half_extent).min(0.05) } else { 0.0 }
}

/// What a body collides with.
///
/// A shape never changes. Cloning one is cheap, and it may serve any number of bodies, in any number
/// of worlds and on any thread. A body keeps its shape alive.
///
/// | for | use |
/// |---|---|
/// | most moving things | [`new_box`](Self::new_box), [`new_sphere`](Self::new_sphere), [`new_capsule`](Self::new_capsule), [`new_convex_hull`](Self::new_convex_hull) |
/// | moving things with hollows | [`new_compound`](Self::new_compound), [`MutableCompound`] |
/// | friction, density, layers or events that differ within a body | [`new_part`](Self::new_part), [`PhysicsMaterial`] |
/// | level geometry | [`new_mesh`](Self::new_mesh), [`new_height_field`](Self::new_height_field), [`new_plane`](Self::new_plane) |
///
/// A large mesh is slow to build, so build it once, [save](Self::save_binary_state) it, and
/// [restore](Self::restore_binary_state) it when the level loads.
///
/// ```
/// use ferrojolt::prelude::{math::*, *};
///
/// let barrel = Shape::new_cylinder(0.5, 0.3)?;
/// assert!((barrel.volume() - 0.2827).abs() < 1e-4);
///
/// let restored = Shape::restore_binary_state(&barrel.save_binary_state()?)?;
/// assert_eq!(restored.kind(), ShapeKind::Cylinder);
/// # Ok::<(), ferrojolt::Error>(())
/// ```
///
/// # Convex radius
/// Boxes, cylinders and hulls collide with their edges rounded by a *convex radius*, which makes
/// collisions faster. The faces stay where they are. Rays see sharp edges, and so does a dynamic body
/// on a static or kinematic one. The default is a tenth of the shape's least extent. At most 0.05 m of
/// the radius is used, and no more than fits in the shape. An irregular hull often takes a few millimetres.
///
/// # Errors
/// A constructor returns [`ShapeError::InvalidValue`](crate::ShapeError::InvalidValue) for a value
/// outside its [limits](crate::limits). Sizes must be above 0, and no shape may reach further from
/// its centre of mass along an axis than [`MAX_SHAPE_EXTENT`](crate::limits::MAX_SHAPE_EXTENT).
#[derive(Clone)]
pub struct Shape(Arc<Node>);

struct Node {
    raw: ShapeRef,
    definition: Definition,
    materials: Vec<PhysicsMaterial>,
    children: Vec<Child>,
    facts: Facts,
    digest: OnceLock<u64>,
}

/// What a shape was made from, apart from its materials and children and what Jolt holds packed.
enum Definition {
    Primitive(Checked<Primitive>),
    Hull(Checked<Hull>),
    Mesh(mesh::Mesh),
    HeightField(height_field::HeightField),
    Compound,
    RotatedTranslated,
    Scaled { scale: Vec3, scanned_triangles: u64 },
    OffsetCenterOfMass { offset: Vec3 },
    Part(Checked<PartSettings>),
}

#[derive(Clone, Debug)]
struct Child {
    shape: Shape,
    placement: Checked<Placement>,
    user_data: u32,
}

impl Shape {
    fn leaf(
        mut raw: ShapeRef,
        definition: Definition,
        materials: &[PhysicsMaterial],
        facts: Facts,
    ) -> Self {
        if materials.iter().any(PhysicsMaterial::has_grip) {
            let cells = match &definition {
                Definition::HeightField(own) => (&*own.material_indices, own.grid.sample_count - 1),
                _ => (&[][..], 0),
            };
            raw = raw.with_grips(materials.iter().map(PhysicsMaterial::grip), cells);
        }
        Self(Arc::new(Node {
            raw,
            definition,
            materials: materials.to_vec(),
            children: Vec::new(),
            facts,
            digest: OnceLock::new(),
        }))
    }

    fn parent(raw: ShapeRef, definition: Definition, children: Vec<Child>, facts: Facts) -> Self {
        Self(Arc::new(Node {
            raw,
            definition,
            materials: Vec::new(),
            children,
            facts,
            digest: OnceLock::new(),
        }))
    }

    /// Whether both are clones of one shape. Shapes that were built apart are never the same.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn raw(&self) -> &ShapeRef {
        &self.0.raw
    }

    pub(crate) fn facts(&self) -> &Facts {
        &self.0.facts
    }

    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shape")
            .field("kind", &self.kind())
            .field("bounds", &self.bounds())
            .finish_non_exhaustive()
    }
}
