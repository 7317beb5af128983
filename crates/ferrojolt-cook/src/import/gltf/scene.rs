//! Places the meshes and colliders of a glTF's scene in a model.

use super::accessor::Accessors;
use super::mesh::{self, Geometry, Meshes, Pose};
use super::physics::{self, Authored, Source};
use super::schema::{Attributes, Document, Node, get};
use super::tree::{self, UNTURNED, Visit, compose};
use crate::collider::{Collider, Form, Placed};
use crate::error::{Result, fault};
use crate::limits::{MAX_PARTS, MAX_TRIANGLES, at_most};
use crate::model::{self, Model, NO_MATERIAL, Part, checked_name, checked_position};
use ferrojolt::glam::{DAffine3, DMat3, DMat4, DVec3};
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::rc::Rc;

/// The side of a plane without ends, in metres.
const ENDLESS: f64 = 2000.0;

/// A mesh where it is drawn, or where a collider uses it.
#[derive(Clone, Copy)]
struct Use<'a> {
    mesh: usize,
    /// The node that deforms it.
    node: Option<&'a Node>,
    transform: DAffine3,
}

impl<'a> Use<'a> {
    fn of(&Visit { node, transform, .. }: &Visit<'a>) -> Option<Self> {
        Some(Self { mesh: node.mesh?, node: Some(node), transform })
    }
}

/// What becomes one part for each instance of its node.
struct Item<'a> {
    /// Among the visits of the scene, and so among the model's nodes.
    visit: usize,
    uses: Vec<Use<'a>>,
    authored: Option<Authored>,
}

struct Reader<'a> {
    document: &'a Document,
    accessors: &'a Accessors<'a>,
    scene: Vec<Visit<'a>>,
    /// Of all nodes, if there are skins.
    transforms: Vec<DAffine3>,
    joints: BTreeMap<usize, Rc<[DAffine3]>>,
    /// The meshes that no node deforms.
    known: BTreeMap<usize, Rc<Geometry>>,
    model: Model,
}

pub(super) fn read<'a>(document: &'a Document, accessors: &'a Accessors<'a>) -> Result<Model> {
    let scene = tree::scene(document)?;
    let transforms =
        if document.skins.is_empty() { Vec::new() } else { tree::transforms(document, &scene) };
    let (joints, known, model) = Default::default();
    let mut reader = Reader { document, accessors, scene, transforms, joints, known, model };
    let items = reader.items()?;
    reader.check_totals(&items)?;
    for item in items {
        let number = reader.scene[item.visit].number;
        reader.place(&item).map_err(|error| error.within(format_args!("node {number}")))?;
    }
    Ok(reader.model)
}

fn instancing(node: &Node) -> Option<&Attributes> {
    Some(&node.extensions.as_ref()?.instancing.as_ref()?.attributes)
}

impl<'a> Reader<'a> {
    /// Also fills in the model's nodes.
    fn items(&mut self) -> Result<Vec<Item<'a>>> {
        let (mut items, mut trigger_bodies, mut walked) = (Vec::new(), Vec::new(), 0);
        let mut left_out = BTreeMap::new();
        for (visit, this @ &Visit { number, node, parent, .. }) in self.scene.iter().enumerate() {
            let in_node = |error: crate::Error| error.within(format_args!("node {number}"));
            let name = checked_name(node.name.as_deref().unwrap_or_default()).map_err(in_node)?;
            let in_trigger = parent.is_some_and(|parent| trigger_bodies[parent]);
            let physics =
                physics::of_node(self.document, node, in_trigger, &mut self.model.materials)
                    .map_err(in_node)?;
            trigger_bodies.push(physics.is_trigger_body);
            physics.left_out.iter().for_each(|&what| _ = left_out.entry(what).or_insert(this));
            let is_trigger =
                physics.is_trigger_body || physics.colliders.iter().any(|it| it.trigger);
            let has_mesh = node.mesh.is_some();
            self.model.nodes.push(model::Node { name, parent, has_mesh, is_trigger, level: None });

            items.extend(Use::of(this).map(|it| Item { visit, uses: vec![it], authored: None }));
            // A node is switched off by a scale of zero.
            for authored in
                physics.colliders.into_iter().filter(|_| this.transform.matrix3 != DMat3::ZERO)
            {
                let uses = match authored.source {
                    Source::Mesh { mesh, .. } => {
                        vec![Use { mesh, node: None, transform: this.transform }]
                    }
                    Source::Node { node, .. } => {
                        let below = tree::walk(&self.document.nodes, &[node], |_| this.transform)
                            .map_err(in_node)?;
                        walked += below.len();
                        at_most("nodes that colliders use", walked, MAX_PARTS)?;
                        below.iter().filter_map(Use::of).collect()
                    }
                    _ => Vec::new(),
                };
                items.push(Item { visit, uses, authored: Some(authored) });
            }
        }
        for (what, visit) in left_out {
            let name =
                visit.node.name.as_ref().map_or(visit.number.to_string(), |it| format!("{it:?}"));
            self.model.warn(&format!(
                "{what} are left out, as of node {name}: the result is one rigid shape"
            ));
        }
        Ok(items)
    }

    fn instance_count(&self, node: &Node) -> Result<usize> {
        let accessors = instancing(node).into_iter().flat_map(BTreeMap::values);
        let mut counts =
            accessors.map(|&it| get(&self.document.accessors, "accessor", it).map(|it| it.count));
        let first = counts.next().unwrap_or(Ok(1))?;
        counts.try_for_each(|count| match count? {
            count if count == first => Ok(()),
            count => Err(fault!("the attributes of instances have the counts {first} and {count}")),
        })?;
        Ok(first)
    }

    /// Instancing lets a small file name any number of triangles, so they are counted before they are read.
    fn check_totals(&self, items: &[Item]) -> Result<()> {
        let mut by_mesh = vec![None; self.document.meshes.len()];
        let (mut parts, mut triangles, mut posed) = (0usize, 0usize, 0);
        for item in items {
            let instances = self.instance_count(self.scene[item.visit].node)?;
            parts = parts.saturating_add(instances.saturating_mul(item.uses.len().max(1)));
            for &Use { mesh, node, .. } in &item.uses {
                let primitives = &get(&self.document.meshes, "mesh", mesh)?.primitives;
                if by_mesh[mesh].is_none() {
                    let sum = primitives.iter().try_fold(0, |sum, it| {
                        mesh::triangle_count(self.document, it)
                            .map(|count| count.saturating_add(sum))
                    });
                    by_mesh[mesh] =
                        Some(sum.map_err(|error| error.within(format_args!("mesh {mesh}")))?);
                }
                // A mesh is read once even if it has no instances.
                let own = instances.max(1).saturating_mul(by_mesh[mesh].unwrap_or_default());
                triangles = triangles.saturating_add(own);
                posed += if node.is_some_and(deforms) { primitives.len() } else { 0 };
            }
        }
        at_most("placed meshes", parts, MAX_PARTS)?;
        at_most("primitives of skinned and morphed nodes", posed, MAX_PARTS)?;
        at_most("triangles after instancing", triangles, MAX_TRIANGLES)
    }

    /// From the mesh to the scene, for each joint of a skin.
    fn joints(&mut self, number: usize) -> Result<Rc<[DAffine3]>> {
        let skin = get(&self.document.skins, "skin", number)?;
        let Entry::Vacant(new) = self.joints.entry(number) else {
            return Ok(self.joints[&number].clone());
        };
        let binds = skin.inverse_bind_matrices.map(|it| self.accessors.get(it, 16)).transpose()?;
        let joint = |(at, &node): (usize, &usize)| {
            let bind = match binds {
                Some(binds) if at >= binds.count => {
                    return Err(fault!(
                        "skin {number} has more joints than its {at} inverse bind matrices"
                    ));
                }
                Some(binds) => DAffine3::from_mat4(DMat4::from_cols_array(&binds.get(at))),
                None => DAffine3::IDENTITY,
            };
            Ok(*get(&self.transforms, "node", node)? * bind)
        };
        Ok(new.insert(skin.joints.iter().enumerate().map(joint).collect::<Result<_>>()?).clone())
    }

    /// Adds a mesh's triangles to the model, with `instance` applied in the scene's frame.
    fn add(&mut self, used: Use, geometry: &Geometry, instance: DAffine3) -> Result<()> {
        // A skin alone places its mesh.
        let skinned = used.node.is_some_and(|node| node.skin.is_some());
        let transform = if skinned { instance } else { used.transform * instance };
        let base = self.model.positions.len() as u32;
        for &position in &geometry.positions {
            self.model.positions.push(checked_position(transform.transform_point3(position))?);
        }
        self.model.add_triangles(&geometry.triangles, base, (used.transform * instance).matrix3);
        self.model.material_of.extend(&geometry.material_of);
        Ok(())
    }

    fn geometry(&mut self, Use { mesh, node, transform }: Use) -> Result<Rc<Geometry>> {
        let shared = !node.is_some_and(deforms);
        if let Some(known) = self.known.get(&mesh).filter(|_| shared) {
            return Ok(known.clone());
        }
        let joints = node.and_then(|node| node.skin).map(|skin| self.joints(skin)).transpose()?;
        let weights =
            node.and_then(|it| it.weights.as_ref()).unwrap_or(&self.document.meshes[mesh].weights);
        let pose = Pose { weights, skin: joints.as_deref().map(|joints| (joints, transform)) };
        let geometry = Meshes { document: self.document, accessors: self.accessors }.read(
            mesh,
            pose,
            &mut self.model,
        );
        let geometry =
            Rc::new(geometry.map_err(|error| error.within(format_args!("mesh {mesh}")))?);
        self.known.extend(shared.then(|| (mesh, geometry.clone())));
        Ok(geometry)
    }

    fn instance(&self, node: &Node, instance: usize) -> Result<DAffine3> {
        fn read<const N: usize>(
            reader: &Reader,
            accessor: Option<&usize>,
            at: usize,
        ) -> Result<Option<[f64; N]>> {
            accessor.map(|&accessor| Ok(reader.accessors.get(accessor, N)?.get(at))).transpose()
        }
        let attribute = |name| instancing(node).and_then(|attributes| attributes.get(name));
        Ok(compose(
            read(self, attribute("TRANSLATION"), instance)?.unwrap_or_default(),
            read(self, attribute("ROTATION"), instance)?.unwrap_or(UNTURNED),
            read(self, attribute("SCALE"), instance)?.unwrap_or([1.0; 3]),
        ))
    }

    fn place(&mut self, Item { visit, uses, authored }: &Item) -> Result<()> {
        let Visit { node, transform, number, parent } = self.scene[*visit];
        let geometries: Vec<_> = uses.iter().map(|&it| self.geometry(it)).collect::<Result<_>>()?;
        let mesh_name = node.mesh.and_then(|mesh| self.document.meshes[mesh].name.as_deref());
        let mut names =
            [self.model.nodes[*visit].name.clone(), checked_name(mesh_name.unwrap_or_default())?];
        if names.iter().all(|name| name.is_empty()) {
            // gltfpack moves a mesh to a nameless child of its node.
            let group = parent
                .map(|it| &self.model.nodes[it])
                .filter(|it| !it.has_mesh && !it.name.is_empty());
            names[1] = group.map_or_else(|| format!("node {number}").into(), |it| it.name.clone());
        }
        for instance in 0..self.instance_count(node)? {
            let (instance, start) = (self.instance(node, instance)?, self.model.triangles.len());
            for (&used, geometry) in uses.iter().zip(&geometries) {
                self.add(used, geometry, instance)?;
            }
            let transform = transform * instance;
            let collider =
                authored.as_ref().map(|it| self.collider(it, transform, start)).transpose()?;
            let part = Part::new(names.clone(), start..self.model.triangles.len());
            self.model.parts.push(Part {
                node: Some(*visit),
                collider,
                axes: transform.matrix3,
                ..part
            });
        }
        Ok(())
    }

    /// Its triangles, if it has any, begin at `start`.
    fn collider(
        &mut self,
        &Authored { source, trigger, material }: &Authored,
        transform: DAffine3,
        start: usize,
    ) -> Result<Box<Collider>> {
        let form = match source {
            Source::Primitive(primitive) => {
                checked_position(transform.transform_point3(DVec3::ONE))?;
                let placed = Placed { primitive, transform, material };
                placed
                    .bounds()
                    .corners()
                    .into_iter()
                    .try_for_each(|it| checked_position(it).map(drop))?;
                Form::Primitive(placed)
            }
            Source::Plane(sizes) => {
                self.add_plane(sizes, transform)?;
                Form::Mesh
            }
            _ if self.model.triangles.len() == start => {
                return Err(fault!("its collider's mesh has no triangles"));
            }
            Source::Mesh { hull: true, .. } | Source::Node { hull: true, .. } => Form::Hull,
            _ => Form::Mesh,
        };
        if material != NO_MATERIAL {
            self.model.material_of[start..].fill(material);
        }
        Ok(Box::new(Collider { trigger, form }))
    }

    fn add_plane(&mut self, [x, z]: [Option<f64>; 2], transform: DAffine3) -> Result<()> {
        if x.and(z).is_none() {
            self.model.warn(&format!("a plane without ends is cut to {ENDLESS} m"));
        }
        let side = |size: Option<f64>, axis: DVec3| {
            size.map_or(axis.normalize_or_zero() * ENDLESS, |it| axis * it)
        };
        let (x, z) = (side(x, transform.matrix3.x_axis), side(z, transform.matrix3.z_axis));
        let base = self.model.positions.len() as u32;
        for corner in [-x - z, z - x, x + z, x - z] {
            self.model.positions.push(checked_position(transform.translation + corner / 2.0)?);
        }
        self.model.add_triangles(&[[0, 1, 2], [0, 2, 3]], base, transform.matrix3);
        self.model.material_of.extend([NO_MATERIAL; 2]);
        Ok(())
    }
}

fn deforms(node: &Node) -> bool {
    node.skin.is_some() || node.weights.is_some()
}
