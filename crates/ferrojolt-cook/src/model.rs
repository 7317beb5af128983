//! Triangles in one frame, with the names and materials that came with them.

use crate::collider::Collider;
use crate::error::{Result, bail};
use crate::height_map::HeightMap;
use crate::limits::{self, MAX_COORDINATE, at_most};
use crate::{FileRead, MaterialProperties};
use ferrojolt::glam::{DMat3, DVec3, Vec3};
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

/// The material of a triangle that was given none.
pub(crate) const NO_MATERIAL: u16 = u16::MAX;

/// What can be cooked.
pub(crate) enum Source {
    Model(Model),
    HeightMap(HeightMap),
}

/// The triangles of a file or a render mesh, with node transforms applied, in the file's own units.
#[derive(Clone, Debug, Default)]
pub struct Model {
    pub(crate) positions: Vec<DVec3>,
    pub(crate) triangles: Vec<[u32; 3]>,
    /// By triangle.
    pub(crate) material_of: Vec<u16>,
    pub(crate) materials: Materials,
    pub(crate) parts: Vec<Part>,
    /// Each comes after its parent.
    pub(crate) nodes: Vec<Node>,
    /// Whether a name may have its mesh's joined on, and a group's may be a list, as in an OBJ.
    pub(crate) joins_names: bool,
    /// From this size on it may well be in another unit than metres.
    pub(crate) suspect_size: Option<f64>,
    pub(crate) warnings: Vec<String>,
    pub(crate) files_read: Vec<FileRead>,
}

/// A place in the tree of a scene.
#[derive(Clone, Debug, Default)]
pub(crate) struct Node {
    pub name: Arc<str>,
    pub parent: Option<usize>,
    pub has_mesh: bool,
    pub is_trigger: bool,
    /// Its level of detail, if its parent is a group of those.
    pub level: Option<u32>,
}

/// An object, group, solid, placed mesh or collider.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    /// That of the node or object, and that of its mesh or group. Either may be empty.
    pub names: [Arc<str>; 2],
    pub node: Option<usize>,
    pub collider: Option<Box<Collider>>,
    /// Its own axes, which may be scaled and sheared.
    pub axes: DMat3,
    pub triangles: Range<usize>,
}

impl Part {
    pub fn new(names: [Arc<str>; 2], triangles: Range<usize>) -> Self {
        Self { names, node: None, collider: None, axes: DMat3::IDENTITY, triangles }
    }

    pub fn name(&self) -> &str {
        &self.names[usize::from(self.names[0].is_empty())]
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Materials {
    pub names: Vec<String>,
    pub properties: BTreeMap<String, MaterialProperties>,
    numbers: HashMap<String, u16>,
}

impl Materials {
    pub fn number(&mut self, name: &str) -> Result<u16> {
        if let Some(&number) = self.numbers.get(name) {
            return Ok(number);
        }
        at_most("materials", self.names.len() + 1, limits::MAX_MATERIALS)?;
        let number = self.names.len() as u16;
        self.names.push(checked_name(name)?.to_string());
        self.numbers.insert(name.into(), number);
        Ok(number)
    }
}

pub(crate) fn checked_name(name: &str) -> Result<Arc<str>> {
    at_most("bytes in a name", name.len(), limits::MAX_NAME_BYTES)?;
    Ok(name.into())
}

pub(crate) fn checked_position(position: impl Into<DVec3>) -> Result<DVec3> {
    let position = position.into();
    if !position.abs().cmple(DVec3::splat(MAX_COORDINATE)).all() {
        bail!("a position is {position:?}, must be finite and within {MAX_COORDINATE:e}");
    }
    Ok(position)
}

impl Model {
    /// A model of one part, such as an engine's render mesh. Triangles run counter-clockwise from the front.
    pub fn new(positions: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self> {
        at_most("vertices", positions.len(), limits::MAX_VERTICES)?;
        at_most("triangles", triangles.len(), limits::MAX_TRIANGLES)?;
        let count = positions.len();
        if let Some(index) = triangles.as_flattened().iter().find(|&&index| index as usize >= count)
        {
            bail!("index {index} is out of range: there are {count} vertices");
        }
        let positions = positions.iter().map(|&at| checked_position(at)).collect::<Result<_>>()?;
        Ok(Self::of_one_part(positions, triangles.to_vec()))
    }

    /// The same with one name for all its parts, which may be a collision name such as `UCX_Tree`.
    pub fn with_name(mut self, name: &str) -> Result<Self> {
        let name = checked_name(name)?;
        self.parts.iter_mut().for_each(|part| part.names[0] = name.clone());
        Ok(self)
    }

    pub(crate) fn of_one_part(positions: Vec<DVec3>, triangles: Vec<[u32; 3]>) -> Self {
        Self {
            material_of: vec![NO_MATERIAL; triangles.len()],
            parts: vec![Part::new(Default::default(), 0..triangles.len())],
            positions,
            triangles,
            ..Self::default()
        }
    }

    /// The vertices.
    pub fn positions(&self) -> &[DVec3] {
        &self.positions
    }

    /// Three indices into the vertices each.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// Every name that a part goes by.
    pub(crate) fn names_of<'a>(&self, part: &'a Part) -> impl Iterator<Item = &'a str> + use<'a> {
        let [object, group] = &part.names;
        let list = if self.joins_names && group.contains(char::is_whitespace) { group } else { "" };
        [&**object, group].into_iter().chain(list.split_whitespace())
    }

    /// Adds triangles whose vertices begin at `base`. If `axes` mirrored those, fronts stay fronts.
    pub(crate) fn add_triangles(&mut self, triangles: &[[u32; 3]], base: u32, axes: DMat3) {
        let mirrored = axes.determinant() < 0.0;
        self.triangles.extend(triangles.iter().map(|&[a, b, c]| {
            if mirrored { [a, c, b] } else { [a, b, c] }.map(|corner| base + corner)
        }));
    }

    pub(crate) fn corners(&self, triangle: usize) -> [DVec3; 3] {
        self.triangles[triangle].map(|corner| self.positions[corner as usize])
    }

    pub(crate) fn warn(&mut self, warning: &str) {
        if !self.warnings.iter().any(|known| known == warning) {
            self.warnings.push(warning.into());
        }
    }
}
