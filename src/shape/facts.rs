//! What is known about a shape from its children alone, and the limits on that.
//!
//! Jolt finds these by recursion, each time it is asked. We find them once, before it sees the shape.

use super::part::PartFacts;
use super::{Child, Definition};
use crate::check::require;
use crate::error::ShapeError;
use crate::geometry::bounds::Bounds;
use crate::geometry::solid::Solid;
use crate::limits::{MAX_EXPANDED_SUB_SHAPES, rules};
use glam::DMat3;

const ID_BITS: u32 = 32;

/// The most that a body with this shape may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mobility {
    /// It holds a plane or a height field.
    Static,
    /// It holds a mesh.
    Kinematic,
    Dynamic,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Nesting {
    pub depth: u32,
    /// The shapes below this one, counted at every use.
    pub expanded: u32,
}

impl Nesting {
    pub fn around(children: impl Iterator<Item = Self>) -> Result<Self, ShapeError> {
        let (depth, count) = children.fold((0, 0), |(depth, count): (u32, u64), child| {
            (depth.max(child.depth + 1), count + u64::from(child.expanded) + 1)
        });
        rules::DEPTH.check("the depth of nesting", depth)?;
        match u32::try_from(count) {
            Ok(expanded @ ..=MAX_EXPANDED_SUB_SHAPES) => Ok(Self { depth, expanded }),
            _ => Err(ShapeError::TooManySubShapes { count, limit: MAX_EXPANDED_SUB_SHAPES }),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Facts {
    /// In the shape's own frame.
    pub bounds: Bounds,
    pub solid: Solid,
    pub mobility: Mobility,
    pub nesting: Nesting,
    pub parts: PartFacts,
    /// The longest sub-shape id.
    id_bits: u32,
    /// The latest bit at which a compound of one child starts its step, which has no bits.
    lone_child_at: Option<u32>,
}

impl Facts {
    pub(super) fn convex(bounds: Bounds, solid: Solid) -> Self {
        Self { solid, ..Self::surface(bounds, Mobility::Dynamic, 0) }
    }

    pub(super) fn surface(bounds: Bounds, mobility: Mobility, id_bits: u32) -> Self {
        Self {
            bounds,
            solid: Solid::NONE,
            mobility,
            nesting: Nesting::default(),
            parts: PartFacts::default(),
            id_bits,
            lone_child_at: None,
        }
    }

    /// For a shape that only places its children, and takes `own_bits` of an id to name one.
    pub(super) fn around(children: &[Child], own_bits: Option<u32>) -> Result<Self, ShapeError> {
        let each = || children.iter().map(|child| child.shape.facts());
        let nesting = Nesting::around(each().map(|facts| facts.nesting))?;

        let step = own_bits.unwrap_or(0);
        let id_bits = step + each().map(|facts| facts.id_bits).max().unwrap_or(0);
        if id_bits > ID_BITS {
            let cause = format!("its sub-shape ids would take {id_bits} bits, and have {ID_BITS}");
            return Err(ShapeError::Rejected(cause));
        }
        let below = each().filter_map(|facts| facts.lone_child_at).max().map(|bit| bit + step);
        let lone_child_at = below.max(own_bits.filter(|&bits| bits == 0));
        let start = lone_child_at.unwrap_or(0);
        require(
            start < ID_BITS,
            "the id bit at which a compound of one child starts",
            start,
            "below 32",
        )?;

        Ok(Self {
            bounds: children.iter().map(Child::bounds).fold(Bounds::NOTHING, Bounds::union),
            solid: Solid::sum(children.iter().map(Child::solid)),
            mobility: each().map(|facts| facts.mobility).min().unwrap_or(Mobility::Dynamic),
            nesting,
            parts: each().map(|facts| facts.parts).reduce(PartFacts::beside).unwrap_or_default(),
            id_bits,
            lone_child_at,
        })
    }

    pub(super) fn within_extent(self) -> Result<Self, ShapeError> {
        crate::geometry::check_bounds(self.bounds, self.solid.center)?;
        Ok(self)
    }
}

impl Child {
    pub(super) fn rotation(&self) -> DMat3 {
        DMat3::from_quat(self.placement.rotation.as_dquat().normalize())
    }

    fn bounds(&self) -> Bounds {
        let (rotation, position) = (self.rotation(), self.placement.position.as_dvec3());
        let tight = match &self.shape.0.definition {
            Definition::Primitive(primitive) => primitive.tight_bounds(rotation),
            _ => None,
        };
        match tight {
            Some(turned) => turned.transformed(DMat3::IDENTITY, position),
            None => self.shape.facts().bounds.transformed(rotation, position),
        }
    }

    pub(super) fn solid(&self) -> Solid {
        self.shape.facts().solid.transformed(
            self.rotation(),
            1.0,
            self.placement.position.as_dvec3(),
        )
    }
}
