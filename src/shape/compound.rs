//! Shapes made of other shapes.

use super::{Child, Definition, Facts, Shape};
use crate::check::{self, Check, Verdict};
use crate::desc::Placement;
use crate::error::ShapeError;
use crate::ffi::ShapeRef;
use crate::id::{SubShapeId, bit_length};
use crate::limits::MAX_EXPANDED_SUB_SHAPES;
use glam::{Quat, Vec3};

/// One part of a compound.
#[derive(Clone, Copy, Debug)]
pub struct CompoundChild<'a> {
    /// The part's shape, which other parts and compounds may share.
    pub shape: &'a Shape,
    /// Where its origin is in the compound.
    pub position: Vec3,
    /// How it is turned about its origin.
    pub rotation: Quat,
    /// Yours. Hits on the part report it.
    pub user_data: u32,
}

impl<'a> CompoundChild<'a> {
    /// A part that is not turned, with user data 0.
    pub fn new(shape: &'a Shape, position: Vec3) -> Self {
        Self { shape, position, rotation: Quat::IDENTITY, user_data: 0 }
    }
}

/// Which child of a compound a [`SubShapeId`] leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CompoundSubShape {
    /// The child's place in the list that the compound was made from.
    pub index: u32,
    /// The child's [`CompoundChild::user_data`].
    pub user_data: u32,
}

impl Child {
    pub(super) fn new(child: &CompoundChild) -> Verdict<Self> {
        let placement =
            Placement { position: child.position, rotation: child.rotation }.checked()?;
        Ok(Self { shape: child.shape.clone(), placement, user_data: child.user_data })
    }

    pub(super) fn view(&self) -> CompoundChild<'_> {
        let Placement { position, rotation } = *self.placement;
        CompoundChild { shape: &self.shape, position, rotation, user_data: self.user_data }
    }
}

impl Shape {
    /// One rigid shape made of one or more `children`. Its centre of mass is theirs combined.
    ///
    /// # Errors
    /// Beside a value out of range or nesting deeper than
    /// [`MAX_SHAPE_DEPTH`](crate::limits::MAX_SHAPE_DEPTH): [`ShapeError::TooManySubShapes`], and
    /// [`ShapeError::Rejected`] if a path to a part would take more than the 32 bits of a
    /// [`SubShapeId`]. A compound takes the bits to count its children, and a mesh of a million
    /// triangles about 25.
    ///
    /// ```
    /// # use ferrojolt::prelude::{math::*, *};
    /// let (weight, bar) = (Shape::new_sphere(0.2)?, Shape::new_box(Vec3::new(0.5, 0.02, 0.02))?);
    /// let dumbbell = Shape::new_compound(&[
    ///     CompoundChild::new(&bar, Vec3::ZERO),
    ///     CompoundChild::new(&weight, Vec3::X * 0.5),
    ///     CompoundChild { user_data: 7, ..CompoundChild::new(&weight, Vec3::X * -0.5) },
    /// ])?;
    /// let inside = dumbbell.collide_point(Vec3::X * -0.6)?;
    /// assert_eq!(dumbbell.compound_sub_shape(inside[0]), Some(CompoundSubShape { index: 2, user_data: 7 }));
    /// # Ok::<(), ferrojolt::Error>(())
    /// ```
    pub fn new_compound(children: &[CompoundChild<'_>]) -> Result<Self, ShapeError> {
        check::require(
            !children.is_empty(),
            "children.len()",
            0,
            "at least 1; new_empty makes a shape of nothing",
        )?;
        check_count(children.len())?;
        let own = |(number, child)| {
            Child::new(child).map_err(|error| error.within(format_args!("children[{number}]")))
        };
        Self::from_children(children.iter().enumerate().map(own).collect::<Result<_, _>>()?)
    }

    fn from_children(children: Vec<Child>) -> Result<Self, ShapeError> {
        let facts = Facts::around(&children, Some(id_bits(&children)))?.within_extent()?;
        let raw =
            ShapeRef::compound(children.iter().map(|child| (child.shape.raw(), &child.placement)))?;
        Ok(Self::parent(raw, Definition::Compound, children, facts))
    }

    /// The child of this compound that `id` starts with. `None` for other shapes, even ones that
    /// wrap a compound. An id from another shape gives `None` or an arbitrary child.
    pub fn compound_sub_shape(&self, id: SubShapeId) -> Option<CompoundSubShape> {
        let (index, child, _) =
            self.step_into(id).filter(|_| matches!(self.0.definition, Definition::Compound))?;
        Some(CompoundSubShape { index, user_data: child.user_data })
    }

    /// The child that `id` starts with, its index, and the rest of the path.
    pub(super) fn step_into(&self, id: SubShapeId) -> Option<(u32, &Child, SubShapeId)> {
        let children = Some(&self.0.children).filter(|children| !children.is_empty())?;
        let (index, rest) = id.pop(id_bits(children));
        Some((index, children.get(index as usize)?, rest))
    }
}

pub(super) fn id_bits(children: &[Child]) -> u32 {
    bit_length(children.len() as u32 - 1)
}

fn check_count(count: usize) -> Result<(), ShapeError> {
    match count <= MAX_EXPANDED_SUB_SHAPES as usize {
        true => Ok(()),
        false => Err(ShapeError::TooManySubShapes {
            count: count as u64,
            limit: MAX_EXPANDED_SUB_SHAPES,
        }),
    }
}

/// A compound that can be edited, for things that are built up or break apart during play.
///
/// It is a list of parts and no shape itself. [`to_shape`](Self::to_shape) publishes a shape, which
/// later edits leave as it is.
///
/// ```
/// # use ferrojolt::prelude::{math::*, *};
/// # let mut world = PhysicsWorld::new(WorldSettings::default())?;
/// let brick = Shape::new_box(Vec3::splat(0.5))?;
/// let mut wall = MutableCompound::new()?;
/// for x in 0..4 {
///     wall.add_shape(&CompoundChild::new(&brick, Vec3::X * x as f32))?;
/// }
/// let id = world.create_body(&wall.to_shape()?, &BodySettings::new_dynamic())?;
///
/// wall.remove_shape(3)?;
/// world.body_mut(id)?.set_shape(&wall.to_shape()?)?;
/// assert_eq!(world.body(id)?.mass(), 3000.0);
/// # Ok::<(), ferrojolt::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct MutableCompound {
    children: Vec<Child>,
}

impl MutableCompound {
    /// A compound with no parts. This does not fail.
    pub fn new() -> Result<Self, ShapeError> {
        Ok(Self::default())
    }

    /// Adds a part at the end, and returns its index.
    pub fn add_shape(&mut self, child: &CompoundChild<'_>) -> Result<u32, ShapeError> {
        check_count(self.children.len() + 1)?;
        self.children.push(Child::new(child)?);
        Ok(self.children.len() as u32 - 1)
    }

    /// Removes a part. Those after it move down by one.
    pub fn remove_shape(&mut self, index: u32) -> Result<(), ShapeError> {
        self.children.remove(check::index(
            "index",
            index as usize,
            self.children.len(),
            "children",
        )?);
        Ok(())
    }

    /// Moves a part, and gives it another shape if there is one. It keeps its user data.
    pub fn modify_shape(
        &mut self,
        index: u32,
        position: Vec3,
        rotation: Quat,
        shape: Option<&Shape>,
    ) -> Result<(), ShapeError> {
        let index = check::index("index", index as usize, self.children.len(), "children")?;
        let old = self.children[index].view();
        self.children[index] = Child::new(&CompoundChild {
            shape: shape.unwrap_or(old.shape),
            position,
            rotation,
            ..old
        })?;
        Ok(())
    }

    /// The parts, in order.
    pub fn children(&self) -> impl ExactSizeIterator<Item = CompoundChild<'_>> {
        self.children.iter().map(Child::view)
    }

    /// A compound of the parts as they are now, by the rules of [`Shape::new_compound`], or the
    /// [empty shape](Shape::new_empty) if there are none.
    pub fn to_shape(&self) -> Result<Shape, ShapeError> {
        if self.children.is_empty() {
            Shape::new_empty()
        } else {
            Shape::from_children(self.children.clone())
        }
    }
}
