//! What can go wrong. An `Err` always means that nothing changed.

use crate::id::{BodyId, JointId, RagdollId, SoftBodyId};
use glam::Vec3;
use std::fmt::{self, Display};

pub(crate) const TOO_MUCH_WORK: &str =
    "the shapes ask for too much work, with too many parts or triangles in one place";

/// Any error of this crate. Every other error type converts into it, so `?` works throughout.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// From making, saving or restoring a shape.
    #[error(transparent)]
    Shape(#[from] ShapeError),
    /// From making, stepping or restoring a world.
    #[error(transparent)]
    World(#[from] WorldError),
    /// From making, finding or changing a body.
    #[error(transparent)]
    Body(#[from] BodyError),
    /// From a query.
    #[error(transparent)]
    Query(#[from] QueryError),
    /// From reading a snapshot's bytes.
    #[error(transparent)]
    BinaryState(#[from] BinaryStateError),
    /// From a call that can fail in no other way.
    #[error(transparent)]
    InvalidValue(#[from] InvalidValue),
}

macro_rules! convert_through {
    ($($detail:ty => $variant:path),*) => {$(
        impl From<$detail> for Error {
            fn from(detail: $detail) -> Self {
                $variant(detail).into()
            }
        }
    )*};
}
convert_through!(
    ConvexHullError => ShapeError::ConvexHull,
    MeshError => ShapeError::Mesh,
    ThinTriangles => ShapeError::ThinTriangles
);

/// A value that breaks a rule. [`limits`](crate::limits) lists the ranges.
///
/// It reads like `half_extent.y is -1, must be above 0 and at most 2000 m`.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{} is {}, must be {}", self.field(), self.value(), self.rule())]
pub struct InvalidValue(Box<[String; 3]>);

/// The sentence, since this is what `unwrap` and `main` print.
impl fmt::Debug for InvalidValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.to_string())
    }
}

impl InvalidValue {
    /// A refusal of your own, in the same form.
    #[cold]
    pub fn new(field: impl Display, value: impl Display, rule: impl Display) -> Self {
        Self(Box::new([field.to_string(), value.to_string(), rule.to_string()]))
    }

    /// Says whose field it is, such as `children[3]`.
    pub(crate) fn within(mut self, owner: impl Display) -> Self {
        self.0[0] = format!("{owner}.{}", self.field());
        self
    }

    /// The argument or setting, such as `half_extent.y`.
    pub fn field(&self) -> &str {
        &self.0[0]
    }

    /// What it was, such as `-1`.
    pub fn value(&self) -> &str {
        &self.0[1]
    }

    /// What it must be, such as `above 0 and at most 2000 m`.
    pub fn rule(&self) -> &str {
        &self.0[2]
    }
}

const OLD_CPU: &str = "this CPU lacks AVX2 or an extension that goes with it; build ferrojolt \
    without its `avx2` feature to run here";

/// Why a shape could not be made, saved or restored.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ShapeError {
    /// An argument or setting breaks a rule.
    #[error(transparent)]
    InvalidValue(#[from] InvalidValue),
    /// The points span no solid.
    #[error(transparent)]
    ConvexHull(#[from] ConvexHullError),
    /// The triangles make no mesh.
    #[error(transparent)]
    Mesh(#[from] MeshError),
    /// A scale would leave triangles too thin to collide with.
    #[error(transparent)]
    ThinTriangles(#[from] ThinTriangles),
    /// Jolt cannot hold such a shape, for the reason given.
    #[error("Jolt cannot hold this shape: {0}")]
    Rejected(String),
    /// The shape holds more than [`MAX_EXPANDED_SUB_SHAPES`](crate::limits::MAX_EXPANDED_SUB_SHAPES).
    #[error("the number of sub-shapes, counted at every use, is {count}, must be at most {limit}")]
    #[non_exhaustive]
    TooManySubShapes {
        /// How many it would hold.
        count: u64,
        /// How many it may hold.
        limit: u32,
    },
    /// The bytes are no cooked shape.
    #[error(transparent)]
    BinaryState(#[from] BinaryStateError),
    /// Jolt cannot start, because it was compiled for a newer CPU.
    #[error("{OLD_CPU}")]
    InitFailed,
}

/// Why points have no convex hull.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ConvexHullError {
    /// There are fewer than four.
    #[error("a convex hull needs at least 4 points")]
    TooFewPoints,
    /// They lie in one spot or along a line, or nearly.
    #[error("the points lie on or close to a line; use a capsule instead of a convex hull")]
    Degenerate,
    /// They lie in a plane, or nearly.
    #[error(
        "the points lie on or close to a plane; use a mesh or a thin box instead of a convex hull"
    )]
    Coplanar,
}

/// Why triangles make no mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MeshError {
    /// All were dropped.
    #[error("no triangle is left: all are degenerate, or too small or thin to collide with")]
    NoTriangles,
}

/// A scale that would leave triangles of a mesh or height field too thin to collide with.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error(
    "scale {scale} leaves triangles too thin to collide with convex shapes that reach \
     {max_convex_extent} m; scale less, or lower the mesh's max_convex_extent"
)]
#[non_exhaustive]
pub struct ThinTriangles {
    /// The scale that was asked for.
    pub scale: Vec3,
    /// The [`MeshSettings::max_convex_extent`](crate::MeshSettings::max_convex_extent) in force.
    pub max_convex_extent: f32,
}

/// Why stored bytes, a cooked shape or a snapshot, cannot be read or written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BinaryStateError {
    /// They do not begin like this kind of file.
    #[error(
        "the bytes lack the magic of this kind of ferrojolt file; shapes, snapshots, deltas, states and packs each have their own"
    )]
    NotBinaryState,
    /// They have a format version or byte order that this release cannot read.
    #[error("the file's format version or byte order is unknown to this release of ferrojolt")]
    OtherBuild,
    /// They end before the head says they should.
    #[error("the file is cut short")]
    Truncated,
    /// The checksum does not match.
    #[error("the file is damaged: its checksum does not match")]
    Corrupt,
    /// A value in them breaks a rule, or bytes follow the end. The text names the record and the cause.
    #[error("the file is malformed: {0}")]
    Malformed(String),
    /// Their records do not fit together, are of an unknown kind, or pass a limit on size or nesting.
    /// The text names the record and the cause.
    #[error("the file's structure is refused: {0}")]
    Rejected(String),
    /// They are a [delta](crate::Snapshot::delta_from) from another snapshot than the one given.
    #[error("the delta was made from another base than this snapshot")]
    WrongBase,
}

/// Why a world could not be made, stepped, changed or restored.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum WorldError {
    /// An argument or setting breaks a rule.
    #[error(transparent)]
    InvalidValue(#[from] InvalidValue),
    /// The system would not start the worker threads.
    #[error("the system would not start the world's threads; lower worker_threads")]
    ThreadsUnavailable,
    /// Jolt cannot start, because it was compiled for a newer CPU.
    #[error("{OLD_CPU}")]
    InitFailed,
}

/// Why a body, joint, character, vehicle, ragdoll or soft body could not be made, found or changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum BodyError {
    /// An argument or setting breaks a rule.
    #[error(transparent)]
    InvalidValue(#[from] InvalidValue),
    /// The body was removed, or belongs to another world.
    #[error("id is {0}, must name a body that is in this world now")]
    NotFound(BodyId),
    /// The joint was removed, perhaps with one of its bodies, or belongs to another world.
    #[error("id is {0}, must name a joint that is in this world now")]
    JointNotFound(JointId),
    /// The ragdoll was removed, or belongs to another world.
    #[error("id is {0}, must name a ragdoll that is in this world now")]
    RagdollNotFound(RagdollId),
    /// The soft body was removed, or belongs to another world.
    #[error("id is {0}, must name a soft body that is in this world now")]
    SoftBodyNotFound(SoftBodyId),
    /// The body was not made by `create_character`.
    #[error("id is {0}, must name a body that is a character")]
    NotACharacter(BodyId),
    /// The body was not made by `create_vehicle`.
    #[error("id is {0}, must name a body that is a vehicle")]
    NotAVehicle(BodyId),
    /// Testing a character against what is near it would take seconds. It stays as it was.
    #[error("the character's move was given up: {TOO_MUCH_WORK}")]
    TooMuchWork,
    /// The world has no room for more bodies.
    #[error(
        "the number of bodies would be {count}, must be at most {max_bodies}; raise max_bodies"
    )]
    #[non_exhaustive]
    WorldFull {
        /// How many bodies the world would hold.
        count: usize,
        /// How many it may hold.
        max_bodies: u32,
    },
}

/// Why a query was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum QueryError {
    /// An argument breaks a rule.
    #[error(transparent)]
    InvalidValue(#[from] InvalidValue),
    /// The answer would take seconds, or hold about a million hits, for shapes that take little room in a file.
    #[error("the query was given up: {TOO_MUCH_WORK}")]
    TooMuchWork,
}
