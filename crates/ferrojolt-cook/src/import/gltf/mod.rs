//! glTF 2 and GLB. Images are never opened.

mod accessor;
mod buffers;
mod schema;

use super::Input;
use super::text::{self, quote};
use crate::error::{Error, Place, Result, bail, fault};
use crate::limits::{MAX_PARTS, MAX_TRIANGLES, at_most};
use crate::model::{Model, NO_MATERIAL, Part, checked_name, checked_position};
use crate::naming::{self, Mark};
use crate::weld::Welder;
use accessor::Accessors;
use buffers::Buffers;
use ferrojolt::glam::{DAffine3, DMat4, DQuat, DVec3};
use schema::{Document, Node, Preamble, Primitive, get};
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashSet};

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

/// A node with a mesh, in the scene.
struct Placed<'a> {
    number: usize,
    node: &'a Node,
    mesh: usize,
    transform: DAffine3,
    excluded: bool,
}

#[derive(Default)]
struct Geometry {
    positions: Vec<DVec3>,
    triangles: Vec<[u32; 3]>,
    material_of: Vec<u16>,
}

pub(super) fn read(Input { bytes: file, path, options }: Input) -> Result<Model> {
    let (json, chunk) =
        if file.starts_with(b"glTF") { buffers::split_glb(file)? } else { (file, None) };
    let document = parse(&String::from_utf8_lossy(&text::decode(json)))?;
    document.extensions_required.iter().try_for_each(|name| check_extension(name))?;
    let buffers = Buffers::new(&document, chunk, path, options.buffer_root.as_deref());
    buffers.total_size.set(file.len());
    let accessors = Accessors::new(&document, &buffers);
    let mut reader = Reader { document: &document, accessors, model: Model::default() };

    let scene = walk(&document)?;
    reader.check_totals(&scene)?;
    let mut meshes = BTreeMap::new();
    for placed in &scene {
        let geometry = match meshes.entry(placed.mesh) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(reader.geometry(placed.mesh)?),
        };
        reader
            .place(placed, geometry)
            .map_err(|error| error.within(format_args!("node {}", placed.number)))?;
    }
    Ok(Model { files_read: buffers.files_read.take(), ..reader.model })
}

fn parse(json: &str) -> Result<Document> {
    let broken = |error: serde_json::Error| {
        let cause = error.to_string().replace(&format!(" line {}", error.line()), "");
        Error::new(cause).within("the glTF's JSON is broken").at(Place::Line(error.line()))
    };
    // Version 1 has another layout, so its version is read alone.
    let version = serde_json::from_str::<Preamble>(json).map_err(broken)?.asset.version;
    if version.split('.').next() != Some("2") {
        bail!("the glTF version is {}, must be 2", quote(version.as_bytes()));
    }
    serde_json::from_str(json).map_err(broken)
}

fn check_extension(name: &str) -> Result<()> {
    const READ: [&str; 2] = ["KHR_mesh_quantization", "EXT_mesh_gpu_instancing"];
    const FOR_SHOW: [&str; 8] =
        ["material", "texture", "technique", "light", "animation", "audio", "xmp", "visibility"];
    if READ.contains(&name) || FOR_SHOW.iter().any(|word| name.contains(word)) {
        return Ok(());
    }
    let advice = if name.contains("compression") { "uncompressed" } else { "without it" };
    bail!(
        "the required extension {} is unsupported; export the model {advice}",
        quote(name.as_bytes())
    )
}

fn compose(translation: [f64; 3], rotation: [f64; 4], scale: [f64; 3]) -> DAffine3 {
    // A quaternion without length gives NaN, which the check on positions then refuses.
    let rotation = DQuat::from_array(rotation);
    DAffine3::from_scale_rotation_translation(
        scale.into(),
        rotation / rotation.length(),
        translation.into(),
    )
}

const UNTURNED: [f64; 4] = [0.0, 0.0, 0.0, 1.0];

/// The meshes of the default scene, depth first. Without scenes, those of all nodes.
fn walk(document: &Document) -> Result<Vec<Placed<'_>>> {
    let nodes = &document.nodes;
    let roots = if document.scenes.is_empty() {
        let children: HashSet<_> = nodes.iter().flat_map(|node| &node.children).collect();
        (0..nodes.len()).filter(|node| !children.contains(node)).collect()
    } else {
        get(&document.scenes, "scene", document.scene.unwrap_or(0))?.nodes.clone()
    };
    let mut pending: Vec<_> =
        roots.into_iter().rev().map(|root| (root, DAffine3::IDENTITY, false)).collect();
    let (mut seen, mut scene) = (vec![false; nodes.len()], Vec::new());
    while let Some((number, parent, excluded)) = pending.pop() {
        let node = get(nodes, "node", number)?;
        if std::mem::replace(&mut seen[number], true) {
            bail!("node {number} is reached twice: it is in a cycle, or has two parents");
        }
        let own = match &node.matrix {
            Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_array(matrix)),
            None => compose(
                node.translation.unwrap_or_default(),
                node.rotation.unwrap_or(UNTURNED),
                node.scale.unwrap_or([1.0; 3]),
            ),
        };
        let transform = parent * own;
        let excluded =
            excluded || node.name.as_deref().and_then(naming::mark) == Some(Mark::Excluded);
        pending.extend(node.children.iter().rev().map(|&child| (child, transform, excluded)));
        if let Some(mesh) = node.mesh {
            get(&document.meshes, "mesh", mesh)?;
            scene.push(Placed { number, node, mesh, transform, excluded });
        }
    }
    Ok(scene)
}

struct Reader<'a> {
    document: &'a Document,
    accessors: Accessors<'a>,
    model: Model,
}

impl Reader<'_> {
    fn count(&self, accessor: usize) -> Result<usize> {
        Ok(get(&self.document.accessors, "accessor", accessor)?.count)
    }

    fn triangle_count(&self, primitive: &Primitive) -> Result<usize> {
        let Some(positions) = primitive.attributes.position else { return Ok(0) };
        let corners = self.count(primitive.indices.unwrap_or(positions))?;
        Ok(match primitive.mode.unwrap_or(TRIANGLES) {
            ..TRIANGLES => 0,
            TRIANGLES if corners % 3 == 0 => corners / 3,
            TRIANGLES => {
                bail!("a list of triangles has {corners} corners, must have a multiple of 3")
            }
            STRIP | FAN => corners.saturating_sub(2),
            mode => bail!("the primitive mode {mode} is unknown"),
        })
    }

    fn instance_count(&self, node: &Node) -> Result<usize> {
        let mut counts = instancing(node)
            .into_iter()
            .flat_map(BTreeMap::values)
            .map(|&accessor| self.count(accessor));
        let first = counts.next().unwrap_or(Ok(1))?;
        counts.try_for_each(|count| match count? {
            count if count == first => Ok(()),
            count => Err(fault!("the attributes of instances have the counts {first} and {count}")),
        })?;
        Ok(first)
    }

    /// Instancing lets a small file name any number of triangles, so they are counted before they are read.
    fn check_totals(&self, scene: &[Placed]) -> Result<()> {
        let mut by_mesh = vec![None; self.document.meshes.len()];
        let (mut parts, mut triangles) = (0usize, 0usize);
        for placed in scene {
            if by_mesh[placed.mesh].is_none() {
                let mut primitives = self.document.meshes[placed.mesh].primitives.iter();
                let sum = primitives.try_fold(0, |sum, it| {
                    self.triangle_count(it).map(|count| count.saturating_add(sum))
                });
                by_mesh[placed.mesh] =
                    Some(sum.map_err(|error| error.within(format_args!("mesh {}", placed.mesh)))?);
            }
            let instances = self.instance_count(placed.node)?;
            parts = parts.saturating_add(instances);
            // A mesh is read once even if it has no instances.
            let own = instances.max(1).saturating_mul(by_mesh[placed.mesh].unwrap_or_default());
            triangles = triangles.saturating_add(own);
        }
        at_most("placed meshes", parts, MAX_PARTS)?;
        at_most("triangles after instancing", triangles, MAX_TRIANGLES)
    }

    fn geometry(&mut self, mesh: usize) -> Result<Geometry> {
        // Primitives may share one large accessor, so only the vertices in use are taken.
        let (mut geometry, mut welder) = (Geometry::default(), Welder::default());
        for primitive in &self.document.meshes[mesh].primitives {
            let added = self.add_primitive(primitive, &mut geometry, &mut welder);
            added.map_err(|error| error.within(format_args!("mesh {mesh}")))?;
        }
        Ok(Geometry { positions: welder.finish(), ..geometry })
    }

    fn add_primitive(
        &mut self,
        primitive: &Primitive,
        geometry: &mut Geometry,
        welder: &mut Welder,
    ) -> Result<()> {
        let mode = primitive.mode.unwrap_or(TRIANGLES);
        let Some(positions) = primitive.attributes.position.filter(|_| mode >= TRIANGLES) else {
            self.model.warn("points and lines are skipped");
            return Ok(());
        };
        if !primitive.targets.is_empty() {
            self.model.warn("morph targets are ignored: meshes are cooked in their stored pose");
        }
        let positions = self.accessors.get(positions, 3)?;
        let indices =
            primitive.indices.map(|indices| self.accessors.get(indices, 1)).transpose()?;
        if indices.is_some_and(|indices| !indices.holds_indices()) {
            bail!("indices must be unsigned integers");
        }
        for number in 0..self.triangle_count(primitive)? {
            let corners = match mode {
                STRIP => [number, number + 1 + number % 2, number + 2 - number % 2],
                FAN => [number + 1, number + 2, 0],
                _ => [3 * number, 3 * number + 1, 3 * number + 2],
            };
            let mut triangle = [0; 3];
            for (welded, corner) in triangle.iter_mut().zip(corners) {
                let index = indices.map_or(corner, |indices| indices.get::<1>(corner)[0] as usize);
                if index >= positions.count {
                    bail!("index {index} is out of range: there are {} vertices", positions.count);
                }
                *welded = welder.index(checked_position(positions.get::<3>(index))?);
            }
            geometry.triangles.push(triangle);
        }
        let material = primitive.material.map_or(Ok(NO_MATERIAL), |number| {
            // A material that is missing or has no name is known by its number.
            let name =
                self.document.materials.get(number).and_then(|material| material.name.clone());
            self.model.materials.number(&name.unwrap_or_else(|| format!("material_{number}")))
        })?;
        geometry.material_of.resize(geometry.triangles.len(), material);
        Ok(())
    }

    fn instance_attribute<const N: usize>(
        &self,
        node: &Node,
        name: &str,
        instance: usize,
    ) -> Result<Option<[f64; N]>> {
        let accessor = instancing(node).and_then(|attributes| attributes.get(name));
        accessor.map(|&accessor| Ok(self.accessors.get(accessor, N)?.get(instance))).transpose()
    }

    fn place(&mut self, placed: &Placed, geometry: &Geometry) -> Result<()> {
        let (node, mesh) = (placed.node, &self.document.meshes[placed.mesh]);
        if node.skin.is_some() {
            self.model.warn("skins are ignored: meshes are cooked in their stored pose");
        }
        let [node_name, mesh_name] =
            [&node.name, &mesh.name].map(|name| checked_name(name.as_deref().unwrap_or_default()));
        let names = [node_name?, mesh_name?];
        for instance in 0..self.instance_count(node)? {
            let transform = placed.transform
                * compose(
                    self.instance_attribute(node, "TRANSLATION", instance)?.unwrap_or_default(),
                    self.instance_attribute(node, "ROTATION", instance)?.unwrap_or(UNTURNED),
                    self.instance_attribute(node, "SCALE", instance)?.unwrap_or([1.0; 3]),
                );
            let model = &mut self.model;
            let (base, start) = (model.positions.len() as u32, model.triangles.len());
            for &position in &geometry.positions {
                model.positions.push(checked_position(transform.transform_point3(position))?);
            }
            let mirrored = transform.matrix3.determinant() < 0.0;
            model.triangles.extend(geometry.triangles.iter().map(|&[a, b, c]| {
                if mirrored { [a, c, b] } else { [a, b, c] }.map(|corner| base + corner)
            }));
            model.material_of.extend(&geometry.material_of);
            let part = Part::new(names.clone(), start..model.triangles.len());
            model.parts.push(Part { excluded: placed.excluded, axes: transform.matrix3, ..part });
        }
        Ok(())
    }
}

fn instancing(node: &Node) -> Option<&BTreeMap<String, usize>> {
    Some(&node.extensions.as_ref()?.instancing.as_ref()?.attributes)
}
