//! What a soft body is made of.

use super::settings::{Nested, settings};
use crate::check::{self, Check, Checked, Number, Rule, Verdict, require};
use crate::desc::Placement;
use crate::error::InvalidValue;
use crate::geometry::thinness::Margin;
use crate::limits::rules;
use glam::{DVec3, Quat, Vec3};
use std::sync::{Arc, OnceLock};

/// Jolt's set-up is quadratic in these, and counts a vertex's triangles in eight bits.
const MAX_TRIANGLES_AT_VERTEX: usize = 64;
const MAX_TETRAHEDRA_AT_VERTEX: usize = 4096;

settings! {
    /// How a soft body behaves. A *compliance* is the inverse of a stiffness: 0 is rigid, 1e-4 is
    /// rubbery and 1e-2 is slack, for a body of about a kilogram.
    SoftBodySettings;

    /// In kilograms, spread evenly over the vertices. Default: 1.
    mass: f32 = 1.0 => rules::MASS,
    /// How easily an edge stretches, in m/N. Default: 0.
    stretch_compliance: f32 = 0.0 => rules::COMPLIANCE,
    /// How easily the surface folds. `None` does not resist at all, like silk. Default: `None`.
    bend_compliance: Option<f32> = None,
    /// How easily a tetrahedron changes its volume. Default: 0.
    volume_compliance: f32 = 0.0 => rules::COMPLIANCE,
    /// The pressure inside a closed mesh at its own volume, in pascals. It rises as the mesh is
    /// squeezed. Default: 0.
    pressure: f32 = 0.0 => rules::PRESSURE,
    /// Whether no vertex may get further from the nearest pin than it is at rest, which keeps a long
    /// cloth from sagging. Default: `true`.
    tethered: bool = true,
    /// The sub-steps in each step. More make it stiffer. Default: 5.
    iterations: u32 = 5 => rules::SOFT_ITERATIONS,
    /// The gap that vertices keep to rigid bodies, in metres. Default: 0.01.
    vertex_radius: f32 = 0.01 => rules::CONTACT_DISTANCE,
    /// As for a [rigid body](crate::BodySettings::friction). Default: 0.2.
    friction: f32 = 0.2 => rules::FRICTION,
    /// As for a [rigid body](crate::BodySettings::restitution). Default: 0.
    restitution: f32 = 0.0 => rules::FRACTION,
    /// The share of its velocity that a vertex loses each second. Default: 0.1.
    linear_damping: f32 = 0.1 => rules::DAMPING,
    /// The factor on the world's gravity. Default: 1.
    gravity_scale: f32 = 1.0 => rules::GRAVITY_SCALE,
    /// As for a [rigid body](crate::BodySettings::layer). Default: 1.
    layer: u32 = 1,
    /// As for a [rigid body](crate::BodySettings::collides_with). Default: all.
    collides_with: u32 = u32::MAX,
    /// As for a [rigid body](crate::BodySettings::collision_group). Default: 0.
    collision_group: u32 = 0,
    /// Whether it falls asleep when it comes to rest. Default: `true`.
    allow_sleeping: bool = true,
    /// Whether it sends [events](crate::PhysicsEvent::SoftContactBegan) for the rigid bodies that it touches.
    /// Default: `false`.
    report_contacts: bool = false,
    /// Yours. Default: 0.
    user_data: u64 = 0,
}

impl Check for SoftBodySettings {
    fn check(self) -> Verdict<Self> {
        rules::COMPLIANCE.check("bend_compliance", self.bend_compliance.unwrap_or_default())?;
        self.check_fields()
    }
}

impl SoftBodySettings {
    /// What Jolt builds into the constraints, and cannot change afterwards.
    pub(crate) fn fabric(&self) -> impl PartialEq + use<> {
        (
            self.mass,
            self.stretch_compliance,
            self.bend_compliance,
            self.volume_compliance,
            self.tethered,
        )
    }
}

/// A vertex that follows the bones of a skeleton, as closely as you allow.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SkinnedVertex {
    /// The index of the vertex.
    pub vertex: u32,
    /// The indices of the bones that move it.
    pub bones: [u32; 4],
    /// How much each of them does. They are scaled to sum to 1.
    pub weights: [f32; 4],
    /// How far it may stray from where the bones put it, in metres. With 0 it is pinned there.
    pub max_distance: f32,
    /// How far it may go behind the skinned surface, in metres, to keep clothes out of a body.
    pub back_stop: Option<f32>,
}

impl SkinnedVertex {
    /// A vertex that follows one bone, with no back stop.
    pub fn new(vertex: u32, bone: u32, max_distance: f32) -> Self {
        Self {
            vertex,
            bones: [bone; 4],
            weights: [1.0, 0.0, 0.0, 0.0],
            max_distance,
            back_stop: None,
        }
    }
}

impl Check for SkinnedVertex {
    fn check(self) -> Verdict<Self> {
        rules::SIZE_OR_ZERO.check("max_distance", self.max_distance)?;
        rules::SIZE_OR_ZERO.check("back_stop", self.back_stop.unwrap_or_default())?;
        self.weights
            .iter()
            .try_for_each(|&weight| rules::FRACTION.check("a weight", weight).map(drop))?;
        let sum: f32 = self.weights.iter().sum();
        require(sum >= 1e-3, "the sum of the weights", sum.show(), "at least 0.001").map(|()| self)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Fabric {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    pub tetrahedra: Vec<[u32; 4]>,
    pub pins: Vec<u32>,
    pub bind_poses: Vec<Placement>,
    pub skinned: Vec<SkinnedVertex>,
}

impl Fabric {
    fn corners<const N: usize>(&self, indices: [u32; N]) -> [DVec3; N] {
        indices.map(|index| self.vertices[index as usize].as_dvec3())
    }

    fn check_indices(&self, name: &str, indices: &[u32], most_uses: usize) -> Verdict {
        let mut uses = vec![0; self.vertices.len()];
        for &index in indices {
            let at = check::index(
                format_args!("an index in {name}"),
                index as usize,
                uses.len(),
                "vertices",
            )?;
            uses[at] += 1;
            Rule::from(0, most_uses, "")
                .check(format_args!("the number of {name} at vertex {index}"), uses[at])?;
        }
        Ok(())
    }

    /// Sorted, each from its first corner to its second.
    fn directed_edges(&self) -> Vec<[u32; 2]> {
        let mut edges: Vec<_> =
            self.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
        edges.sort_unstable();
        edges
    }

    /// The edges of tetrahedra that no triangle has.
    pub fn inner_edges(&self) -> Vec<[u32; 2]> {
        let outer = self.directed_edges();
        let all = self
            .tetrahedra
            .iter()
            .flat_map(|&[a, b, c, d]| [[a, b], [a, c], [a, d], [b, c], [b, d], [c, d]]);
        let is_inner = |&[a, b]: &[u32; 2]| {
            outer.binary_search(&[a, b]).or(outer.binary_search(&[b, a])).is_err()
        };
        let mut edges: Vec<_> = all.filter(is_inner).map(|[a, b]| [a.min(b), a.max(b)]).collect();
        edges.sort_unstable();
        edges.dedup();
        edges
    }

    /// `None` unless the triangles close, and face outwards.
    pub fn enclosed_volume(&self) -> Option<f64> {
        let edges = self.directed_edges();
        let closed = edges.iter().all(|&[a, b]| edges.binary_search(&[b, a]).is_ok());
        let volume: f64 = self
            .triangles
            .iter()
            .map(|&t| self.corners(t))
            .map(|[a, b, c]| a.dot(b.cross(c)) / 6.0)
            .sum();
        (closed && volume > 0.0).then_some(volume)
    }
}

impl Check for Fabric {
    fn check(mut self) -> Verdict<Self> {
        rules::SOFT_VERTICES.check("vertices.len()", self.vertices.len())?;
        rules::SOFT_ELEMENTS.check("triangles.len()", self.triangles.len())?;
        Rule::from(0, rules::SOFT_ELEMENTS.max, "")
            .check("tetrahedra.len()", self.tetrahedra.len())?;
        for (at, &vertex) in self.vertices.iter().enumerate() {
            rules::COORDINATE.check_each(format_args!("vertices[{at}]"), vertex)?;
        }
        self.check_indices("triangles", self.triangles.as_flattened(), MAX_TRIANGLES_AT_VERTEX)?;
        self.check_indices("tetrahedra", self.tetrahedra.as_flattened(), MAX_TETRAHEDRA_AT_VERTEX)?;
        for (at, &triangle) in self.triangles.iter().enumerate() {
            let thick = Margin::new(0.0, DVec3::ZERO).allows(self.corners(triangle));
            require(
                thick,
                format_args!("triangles[{at}]"),
                "degenerate",
                "of an area above 5e-7 m²",
            )?;
        }
        for at in 0..self.tetrahedra.len() {
            let [a, b, c, d] = self.corners(self.tetrahedra[at]);
            let six_volumes = (b - a).cross(c - a).dot(d - a);
            // Jolt pushes a tetrahedron of the other winding away from its volume.
            self.tetrahedra[at].swap(0, (six_volumes < 0.0).into());
            // With long edges, rounding alone gives a flat one some volume.
            let rounding = 1e-14 * a.distance(b) * a.distance(c) * a.distance(d);
            let solid = six_volumes.abs() > 6e-10 + rounding;
            require(solid, format_args!("tetrahedra[{at}]"), "flat", "of a volume above 1e-10 m³")?;
        }
        self.pins.sort_unstable();
        self.pins.dedup();
        self.check_indices("pins", &self.pins, 1)?;

        rules::BONES.check("bind_poses.len()", self.bind_poses.len().max(1))?;
        Nested.check_all("bind_poses", &mut self.bind_poses)?;
        Nested.check_all("skinned", &mut self.skinned)?;
        self.check_indices(
            "skinned",
            &self.skinned.iter().map(|each| each.vertex).collect::<Vec<_>>(),
            1,
        )?;
        for bone in self.skinned.iter().flat_map(|each| each.bones) {
            check::index(
                "a skinned vertex's bone",
                bone as usize,
                self.bind_poses.len(),
                "bind poses",
            )?;
        }
        Ok(self)
    }
}

/// The vertices and triangles of a soft body at rest. Cloning it is cheap.
///
/// Triangles hold together only where they share vertices, so weld a render mesh first.
#[derive(Clone, Debug)]
pub struct SoftBodyMesh(
    pub(crate) Arc<Checked<Fabric>>,
    /// Its part of the state hash, once that was needed.
    pub(crate) Arc<OnceLock<u64>>,
);

impl SoftBodyMesh {
    pub(crate) fn of(fabric: Fabric) -> Result<Self, InvalidValue> {
        Ok(Self(Arc::new(fabric.checked()?), Arc::default()))
    }

    /// A cloth or a hollow shell: `triangles` are counter-clockwise from outside, at most 64 meet at
    /// a vertex, and none is degenerate.
    pub fn new(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self, InvalidValue> {
        Self::of(Fabric {
            vertices: vertices.to_vec(),
            triangles: triangles.to_vec(),
            ..Fabric::default()
        })
    }

    /// A level cloth that faces up, with vertex `row * columns + column` at
    /// `(column * spacing, 0, row * spacing)`.
    pub fn grid(columns: u32, rows: u32, spacing: f32) -> Result<Self, InvalidValue> {
        let side = Rule::from(2, rules::SOFT_VERTICES.max as u32, "");
        let count =
            u64::from(side.check("columns", columns)?) * u64::from(side.check("rows", rows)?);
        rules::SOFT_VERTICES.check("columns * rows", count.try_into().unwrap_or(usize::MAX))?;
        rules::FIELD_SPACING.check("spacing", spacing)?;
        let vertex = |index: u32| {
            Vec3::new((index % columns) as f32, 0.0, (index / columns) as f32) * spacing
        };
        let cell = |first: u32| {
            let [a, b, c, d] = [first, first + columns, first + columns + 1, first + 1];
            // Alternating diagonals make it drape alike in all directions.
            if (first % columns + first / columns).is_multiple_of(2) {
                [[a, b, c], [a, c, d]]
            } else {
                [[a, b, d], [d, b, c]]
            }
        };
        let cells = (0..columns * (rows - 1)).filter(|first| first % columns != columns - 1);
        let (vertices, triangles) =
            ((0..columns * rows).map(vertex).collect(), cells.flat_map(cell).collect());
        Self::of(Fabric { vertices, triangles, ..Fabric::default() })
    }

    /// A jelly from a closed mesh of up to 4,096 triangles that can all be seen from its middle. One
    /// vertex is added there, and a tetrahedron from it to each triangle.
    pub fn solid(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self, InvalidValue> {
        let mut fabric = Self::new(vertices, triangles)?.fabric();
        let middle =
            vertices.iter().map(|vertex| vertex.as_dvec3()).sum::<DVec3>() / vertices.len() as f64;
        let seen = |&triangle: &[u32; 3]| {
            let [a, b, c] = fabric.corners(triangle);
            (b - a).cross(c - a).dot(a - middle) > 0.0
        };
        let star = fabric.enclosed_volume().is_some() && triangles.iter().all(seen);
        require(
            star,
            "the mesh",
            "open or hollowed",
            "closed and facing away from its middle; or use with_tetrahedra",
        )?;
        fabric.tetrahedra =
            triangles.iter().map(|&[a, b, c]| [a, b, c, vertices.len() as u32]).collect();
        fabric.vertices.push(middle.as_vec3());
        Self::of(fabric)
    }

    fn fabric(&self) -> Fabric {
        (**self.0).clone()
    }

    /// The same mesh, filled with tetrahedra that each keep their volume and the lengths of their edges.
    pub fn with_tetrahedra(&self, tetrahedra: &[[u32; 4]]) -> Result<Self, InvalidValue> {
        Self::of(Fabric { tetrahedra: tetrahedra.to_vec(), ..self.fabric() })
    }

    /// The same mesh with these vertices pinned: only you move them.
    pub fn with_pins(&self, vertices: &[u32]) -> Result<Self, InvalidValue> {
        Self::of(Fabric { pins: vertices.to_vec(), ..self.fabric() })
    }

    /// The same mesh, skinned to bones that have these positions and rotations in the mesh's frame.
    /// Move them with [`skin`](crate::SoftBodyView::skin).
    pub fn with_skin(
        &self,
        bind_poses: &[(Vec3, Quat)],
        skinned: &[SkinnedVertex],
    ) -> Result<Self, InvalidValue> {
        let bind_poses = bind_poses
            .iter()
            .map(|&(position, rotation)| Placement { position, rotation })
            .collect();
        Self::of(Fabric { bind_poses, skinned: skinned.to_vec(), ..self.fabric() })
    }

    /// Its vertices at rest.
    pub fn vertices(&self) -> &[Vec3] {
        &self.0.vertices
    }

    /// Its triangles, for drawing.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.0.triangles
    }

    /// Its tetrahedra, perhaps with their corners in another order.
    pub fn tetrahedra(&self) -> &[[u32; 4]] {
        &self.0.tetrahedra
    }

    /// The vertices that are pinned, ascending.
    pub fn pins(&self) -> &[u32] {
        &self.0.pins
    }

    /// The bones of its [skin](Self::with_skin) at rest.
    pub fn bind_poses(&self) -> impl ExactSizeIterator<Item = (Vec3, Quat)> {
        self.0.bind_poses.iter().map(|bone| (bone.position, bone.rotation))
    }

    /// The vertices that follow those bones.
    pub fn skinned(&self) -> &[SkinnedVertex] {
        &self.0.skinned
    }
}

#[derive(Clone)]
pub(crate) struct SoftBodyDesc {
    pub mesh: SoftBodyMesh,
    pub settings: SoftBodySettings,
    /// The check finds it.
    pressure_times_volume: f32,
}

impl SoftBodyDesc {
    pub fn of(mesh: &SoftBodyMesh, settings: SoftBodySettings) -> Verdict<Checked<Self>> {
        Self { mesh: mesh.clone(), settings, pressure_times_volume: 0.0 }.checked()
    }

    pub fn pressure_times_volume(&self) -> f32 {
        self.pressure_times_volume
    }

    /// Whether Jolt's body for the one will do for the other.
    pub fn has_same_fabric(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.mesh.0, &other.mesh.0)
            && self.settings.fabric() == other.settings.fabric()
    }
}

impl Check for SoftBodyDesc {
    fn check(mut self) -> Verdict<Self> {
        let pressure = self.settings.check()?.pressure;
        if pressure > 0.0 {
            let open = || {
                InvalidValue::new(
                    "pressure",
                    pressure.show(),
                    "0 unless the mesh is closed and faces outwards",
                )
            };
            self.pressure_times_volume =
                (f64::from(pressure) * self.mesh.0.enclosed_volume().ok_or_else(open)?) as f32;
        }
        Ok(self)
    }
}
