//! FBX, through ufbx. Files state their unit and axes, so the model comes in metres with +Y up.

use super::input::Input;
use super::polygon::Polygons;
use super::text::Lines;
use crate::error::{Place, Result, bail, fault};
use crate::limits::{
    MAX_FBX_DEPTH, MAX_INFLATION, MAX_PARTS, MAX_TRIANGLES, MAX_VERTICES, at_most,
};
use crate::model::{Model, NO_MATERIAL, Node, Part, checked_name, checked_position};
use ferrojolt::glam::{DAffine3, DVec3};
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use ufbx::{ElementType, ErrorType, WarningType};

/// What ufbx may allocate for the smallest file, and for the largest.
const MEMORY: [u64; 2] = [1 << 24, 1 << 33];

/// A mesh in triangles, each with its slot of material.
type Triangles = (Vec<[u32; 3]>, Vec<u32>);

pub(super) fn read(Input { bytes, .. }: Input) -> Result<Model> {
    let scene = load(bytes)?;
    if scene.metadata.ascii {
        check_text(bytes)?;
    }
    let meshes = || scene.nodes.iter().filter_map(|node| node.mesh.as_ref());
    let sum = |count: fn(&ufbx::Mesh) -> usize| meshes().map(|it| count(it) as u64).sum::<u64>();
    at_most("placed meshes", meshes().count(), MAX_PARTS)?;
    at_most("triangles after instancing", sum(|mesh| mesh.num_triangles), MAX_TRIANGLES)?;
    at_most("vertices after instancing", sum(|mesh| mesh.num_vertices), MAX_VERTICES)?;

    let mut model = Model::default();
    if scene.metadata.warnings.iter().any(|it| it.type_ == WarningType::UnsupportedVersion) {
        model.warn(&format!(
            "the FBX version {} is unknown, so it may be misread",
            scene.metadata.version
        ));
    }
    if !scene.nurbs_surfaces.is_empty() {
        model.warn("free-form surfaces are skipped; export them as polygons");
    }
    let (mut pending, mut known) = (vec![(&*scene.root_node, None, None)], HashMap::new());
    while let Some((node, parent, level)) = pending.pop() {
        let (name, number) = (checked_name(&node.element.name)?, model.nodes.len());
        let has_mesh = node.mesh.is_some();
        model.nodes.push(Node { name, parent, has_mesh, level, ..Node::default() });
        let has_levels = node.attrib_type == ElementType::LodGroup;
        let children = (0..node.children.len()).rev();
        pending.extend(
            children.map(|at| (&node.children[at], Some(number), has_levels.then_some(at as u32))),
        );
        if let Some(mesh) = &node.mesh {
            let mut place = || {
                let triangles = match known.entry(mesh.element.element_id) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => new.insert(triangulate(mesh, &mut model)?),
                };
                place(node, mesh, triangles, &mut model)
            };
            place().map_err(|error| error.within(format_args!("{:?}", &*node.element.name)))?;
        }
    }
    Ok(model)
}

fn load(bytes: &[u8]) -> Result<ufbx::SceneRoot> {
    let memory = (bytes.len() as u64 * MAX_INFLATION).clamp(MEMORY[0], MEMORY[1]);
    let allocator = || ufbx::AllocatorOpts {
        memory_limit: memory.try_into().unwrap_or(usize::MAX),
        ..Default::default()
    };
    let options = ufbx::LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        file_format: ufbx::FileFormat::Fbx,
        ignore_animation: true,
        ignore_embedded: true,
        skip_mesh_parts: true,
        // A bad index of a normal does no harm, and one of a vertex is refused below.
        index_error_handling: ufbx::IndexErrorHandling::NoIndex,
        node_depth_limit: MAX_FBX_DEPTH,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        ..Default::default()
    };
    ufbx::load_memory(bytes, options).map_err(|error| match error.type_ {
        ErrorType::MemoryLimit => fault!("the FBX must unpack to at most {memory} bytes"),
        ErrorType::NodeDepthLimit => fault!("its nodes must be at most {MAX_FBX_DEPTH} deep"),
        ErrorType::TruncatedFile => fault!("the file is cut short"),
        ErrorType::Unknown => fault!("the FBX is damaged, as by an index or a count out of range"),
        _ => fault!("the FBX cannot be read: {}", &*error.description),
    })
}

/// ufbx takes the end of the text, or a zero byte, for the end of whatever is open.
fn check_text(text: &[u8]) -> Result<()> {
    let (mut lines, mut open) = (Lines::new(text), 0i64);
    while let Some(line) = lines.next() {
        let mut quoted = false;
        for &byte in line {
            match byte {
                0 => return Err(fault!("the text holds a zero byte").at(Place::Line(lines.number))),
                b'"' => quoted = !quoted,
                _ if quoted => {}
                b';' => break,
                b'{' => open += 1,
                b'}' => open -= 1,
                _ => {}
            }
        }
    }
    match open {
        1.. => Err(fault!("the file is cut short: expected }}").at(Place::Line(lines.number))),
        _ => Ok(()),
    }
}

fn vector(ufbx::Vec3 { x, y, z }: ufbx::Vec3) -> DVec3 {
    DVec3::new(x, y, z)
}

fn affine(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[
        m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23,
    ])
}

fn triangulate(mesh: &ufbx::Mesh, model: &mut Model) -> Result<Triangles> {
    let positions: Vec<DVec3> =
        mesh.vertices.iter().map(|&at| checked_position(vector(at))).collect::<Result<_>>()?;
    let (mut polygons, mut slots) = (Polygons::default(), Vec::new());
    for (number, face) in mesh.faces.iter().enumerate() {
        if face.num_indices < 3 {
            model.warn("points and lines are skipped");
            continue;
        } else if mesh.face_hole.get(number) == Some(&true) {
            continue;
        }
        for &index in
            &mesh.vertex_indices.as_ref()[face.index_begin as usize..][..face.num_indices as usize]
        {
            if index as usize >= positions.len() {
                bail!(
                    "an index of face {number} is out of range: there are {} vertices",
                    positions.len()
                );
            }
            polygons.add_corner(index)?;
        }
        polygons.close()?;
        slots.resize(
            polygons.triangle_count(),
            mesh.face_material.get(number).copied().unwrap_or(0),
        );
    }
    let mut triangles = Vec::with_capacity(slots.len());
    polygons.triangulate(0..polygons.len(), &positions, &mut triangles)?;
    Ok((triangles, slots))
}

/// Adds the mesh to the last node of the model, as it is drawn.
fn place(
    node: &ufbx::Node,
    mesh: &ufbx::Mesh,
    (triangles, slots): &Triangles,
    model: &mut Model,
) -> Result<()> {
    let (base, start) = (model.positions.len() as u32, model.triangles.len());
    let rigid = affine(&node.geometry_to_world);
    let skin =
        mesh.skin_deformers.iter().next().filter(|it| it.vertices.len() >= mesh.vertices.len());
    for (vertex, &position) in mesh.vertices.iter().enumerate() {
        let morphs = mesh.blend_deformers.iter();
        let offset: DVec3 =
            morphs.map(|it| vector(ufbx::get_blend_vertex_offset(it, vertex))).sum();
        let transform = skin.map_or(rigid, |skin| {
            affine(&skin.get_skin_vertex_matrix(vertex, &node.geometry_to_world))
        });
        model
            .positions
            .push(checked_position(transform.transform_point3(vector(position) + offset))?);
    }
    model.add_triangles(triangles, base, rigid.matrix3);
    let materials = node.materials.iter().map(|it| model.materials.number(&it.element.name));
    let materials: Vec<u16> = materials.collect::<Result<_>>()?;
    let material = |&slot: &u32| materials.get(slot as usize).copied().unwrap_or(NO_MATERIAL);
    model.material_of.extend(slots.iter().map(material));

    let number = model.nodes.len() - 1;
    let names = [model.nodes[number].name.clone(), checked_name(&mesh.element.name)?];
    let part = Part::new(names, start..model.triangles.len());
    model.parts.push(Part { node: Some(number), axes: rigid.matrix3, ..part });
    Ok(())
}
