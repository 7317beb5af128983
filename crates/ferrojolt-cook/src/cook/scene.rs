//! A model in the frame of the result, with its parts sorted by what becomes of them.

use super::convex::Solid;
use super::mesh::{self, Face};
use super::piece::{Palette, Piece, origin_of};
use super::{islands, primitive, simplify};
use crate::collider::{Form, Placed};
use crate::error::{Error, Result, bail, fault};
use crate::height_map::HeightMap;
use crate::limits::{MAX_PARTS, MAX_TRIANGLES, at_most};
use crate::model::Part;
use crate::roles::{self, Role};
use crate::{Became, Bounds, CookOptions, Model, Object, Report, ShapeType};
use ferrojolt::MeshError;
use ferrojolt::glam::{DAffine3, DMat3, DVec3, Vec3};
use std::mem::take;

pub(super) struct Scene {
    pub model: Model,
    /// The parts that are cooked together, as the options say.
    pub plain: Vec<Part>,
    /// The parts whose names make each one convex shape.
    pub named: Vec<(ShapeType, Part)>,
    /// The primitives that the file holds as such, with their materials.
    primitives: Vec<(Piece, u16)>,
    pub palette: Palette,
    pub report: Report,
}

impl Scene {
    pub fn of_model(mut model: Model, options: &CookOptions) -> Result<Self> {
        let mut report = Report {
            source_triangles: model.triangles.len() as u64,
            materials: take(&mut model.materials.names),
            material_properties: take(&mut model.materials.properties),
            warnings: take(&mut model.warnings),
            files_read: take(&mut model.files_read),
            ..Report::default()
        };
        model.parts.retain(|part| !part.triangles.is_empty() || part.collider.is_some());
        let roles = roles::of(&model, options, &mut report.warnings)?;
        let mut scene = Self::new(model, report)?;
        let mut primitives = scene.sort_parts(roles, options)?;
        scene.check_contents(!primitives.is_empty(), options)?;

        let place = |point| options.up.turn(point) * options.metres_per_unit();
        scene.model.positions.iter_mut().for_each(|position| *position = place(*position));
        for Part { axes, .. } in
            scene.plain.iter_mut().chain(scene.named.iter_mut().map(|(_, part)| part))
        {
            *axes = DMat3::from_cols(place(axes.x_axis), place(axes.y_axis), place(axes.z_axis));
        }
        let [x, y, z] = DVec3::AXES.map(place);
        let turn = DAffine3::from_cols(x, y, z, DVec3::ZERO);
        primitives.iter_mut().for_each(|(placed, _)| placed.transform = turn * placed.transform);
        let around_primitives = primitives.iter().flat_map(|(placed, _)| placed.bounds().corners());
        let bounds = match scene.model.triangles.is_empty() && primitives.is_empty() {
            true => Bounds::of(scene.model.positions.iter().copied()),
            false => {
                Bounds::of(scene.all_faces().flat_map(|face| face.corners).chain(around_primitives))
            }
        };
        let origin = origin_of(bounds, options);
        scene.model.positions.iter_mut().for_each(|position| *position -= origin);
        for (mut placed, part) in primitives {
            placed.transform.translation -= origin;
            let piece = primitive::cook(&placed, &scene.palette);
            let piece = piece.map_err(|error| error.within(format_args!("{:?}", part.name())))?;
            scene.primitives.push((piece, placed.material));
        }
        scene.report.origin = origin.into();
        scene.report.bounds = Bounds::of(bounds.corners().map(|corner| corner - origin));
        if options.scale.is_none() {
            scene.report.hints.extend(unit_hint(bounds, scene.model.suspect_size));
        }
        Ok(scene)
    }

    pub fn of_field(map: HeightMap) -> Result<Self> {
        at_most("triangles", map.report.source_triangles, MAX_TRIANGLES)?;
        let grid = |columns, rows| {
            (0..rows).flat_map(move |row| (0..columns).map(move |column| (column, row)))
        };
        let positions =
            grid(map.columns, map.rows).map(|(x, z)| map.position(x, z).unwrap_or_default());
        let triangles = grid(map.columns - 1, map.rows - 1)
            .flat_map(|(column, row)| HeightMap::cell(column, row))
            .map(|corners| corners.map(|[column, row]| (row * map.columns + column) as u32))
            .filter(|corners| corners.iter().all(|&sample| !map.samples[sample as usize].is_nan()));
        let mut model = Model::of_one_part(positions.collect(), triangles.collect());
        let plain = take(&mut model.parts);
        Ok(Self { plain, ..Self::new(model, map.report)? })
    }

    fn new(model: Model, report: Report) -> Result<Self> {
        let (plain, named, primitives) = Default::default();
        let palette = Palette::new(&report)?;
        Ok(Self { model, plain, named, primitives, palette, report })
    }

    /// Returns the primitives, which are yet to be placed.
    fn sort_parts(
        &mut self,
        roles: Vec<Role>,
        options: &CookOptions,
    ) -> Result<Vec<(Placed, Part)>> {
        let mut primitives = Vec::new();
        for (part, role) in take(&mut self.model.parts).into_iter().zip(roles) {
            self.list(&part, &role, options);
            match (role, part.collider.as_ref().map(|collider| &collider.form)) {
                (Role::Nothing(_), _) => {
                    self.report.dropped.visual_only += part.triangles.len() as u64;
                }
                (_, Some(&Form::Primitive(placed))) => primitives.push((placed, part)),
                (Role::Piece(shape), _) => self.named.push((shape, part)),
                (Role::Pieces(shape), _) => {
                    let islands = islands::split(&mut self.model, &part);
                    self.named.extend(islands.into_iter().map(|island| (shape, island)));
                    at_most("convex pieces", self.named.len(), MAX_PARTS)?;
                }
                _ => self.plain.push(part),
            }
        }
        Ok(primitives)
    }

    /// Adds a part to the report's objects.
    fn list(&mut self, part: &Part, role: &Role, options: &CookOptions) {
        let (became, reason) = match *role {
            Role::Nothing(ref reason) => (Became::Nothing, Some(reason.to_string())),
            _ if options.shape == Some(ShapeType::HeightField) => (Became::HeightField, None),
            Role::Plain => (options.shape.unwrap_or(ShapeType::Mesh).into(), None),
            Role::Piece(shape) | Role::Pieces(shape) => (shape.into(), None),
            Role::Primitive(became) => (became, None),
        };
        let name = match &part.names {
            [object, group] if self.model.joins_names && object != group => {
                format!("{object} {group}").trim().into()
            }
            _ => part.name().to_string(),
        };
        let triangles = part.triangles.len() as u64;
        // An object's collider stands for its render mesh, which comes just before.
        let is_drawn = |last: &mut Object| last.name == name && last.became == Became::Nothing;
        if part.collider.is_some() && part.node.is_some_and(|node| self.model.nodes[node].has_mesh)
        {
            self.report.objects.pop_if(is_drawn);
        }
        match self.report.objects.last_mut() {
            Some(last) if (&last.name, last.became, &last.reason) == (&name, became, &reason) => {
                last.triangles += triangles;
            }
            _ => self.report.objects.push(Object { name, triangles, became, reason }),
        }
    }

    fn check_contents(&self, has_primitives: bool, options: &CookOptions) -> Result<()> {
        use ShapeType::{Decomposition, HeightField, Mesh};
        let needs_faces = matches!(options.shape, None | Some(Mesh | Decomposition | HeightField));
        match (self.model.triangles.len(), self.model.positions.len()) {
            _ if has_primitives || !self.plain.is_empty() || !self.named.is_empty() => Ok(()),
            _ if !self.report.objects.is_empty() => Err(all_left_out(&self.report.objects)),
            (0, 0) => {
                let warning = self.report.warnings.first().map(String::as_str);
                Err(fault!("it has no triangles").advise(warning))
            }
            (0, points) if needs_faces => {
                bail!("it has no triangles, only {points} points; --shape hull wraps those")
            }
            _ => Ok(()),
        }
    }

    pub fn face(&self, triangle: usize) -> Face {
        Face { corners: self.model.corners(triangle), material: self.model.material_of[triangle] }
    }

    pub fn faces<'a>(
        &'a self,
        parts: impl IntoIterator<Item = &'a Part, IntoIter: Clone>,
    ) -> impl Iterator<Item = Face> + Clone {
        parts
            .into_iter()
            .flat_map(|part| part.triangles.clone())
            .map(|triangle| self.face(triangle))
    }

    pub fn all_faces(&self) -> impl Iterator<Item = Face> + Clone {
        self.faces(self.plain.iter().chain(self.named.iter().map(|(_, part)| part)))
    }

    /// Triangles that stand in for the authored primitives.
    pub fn primitive_faces(&self) -> impl Iterator<Item = Face> {
        self.primitives.iter().flat_map(|&(ref piece, material)| {
            let place = |corner: Vec3| piece.position + (piece.rotation * corner).as_dvec3();
            piece
                .shape
                .triangles()
                .map(move |corners| Face { corners: corners.map(place), material })
        })
    }

    pub fn named_pieces(&self) -> Result<Vec<Piece>> {
        let piece = |(shape, part): &(ShapeType, Part)| {
            let solid = Solid::of(self.faces([part]), part.axes);
            let piece = solid.cook_named(*shape, &self.palette);
            piece.map_err(|error| error.within(format_args!("{:?}", part.names.join(" ").trim())))
        };
        let primitives = self.primitives.iter().map(|(piece, _)| Ok(piece.clone()));
        self.named.iter().map(piece).chain(primitives).collect()
    }

    /// Replaces the plain parts with one whose triangles all collide, simplified if that is asked for.
    pub fn simplify(&mut self, tile_size: Option<f64>, options: &CookOptions) {
        let mut report = take(&mut self.report);
        let faces = simplify::faces(self.faces(&self.plain), tile_size, options, &mut report);
        self.report = report;
        let Some(faces) = faces else { return };
        let Model { positions, triangles, material_of, .. } = &mut self.model;
        self.plain =
            vec![Part::new(Default::default(), triangles.len()..triangles.len() + faces.len())];
        for Face { corners, material } in faces {
            triangles.push([0, 1, 2].map(|corner| positions.len() as u32 + corner));
            positions.extend(corners);
            material_of.push(material);
        }
    }

    pub fn cook(mut self, options: &CookOptions) -> Result<(Vec<Piece>, Report)> {
        if matches!(options.shape, None | Some(ShapeType::Mesh)) {
            self.simplify(None, options);
        }
        let (faces, mut report) = (self.faces(&self.plain), self.report.clone());
        let mut pieces = match options.shape.unwrap_or(ShapeType::Mesh) {
            shape if self.model.triangles.is_empty() && self.primitives.is_empty() => {
                vec![Solid::of_points(self.model.positions.clone()).cook(shape, &self.palette)?]
            }
            _ if self.plain.is_empty() => Vec::new(),
            ShapeType::Mesh => {
                let built = mesh::build(faces, DVec3::ZERO, &self.palette, options)?;
                built.dropped.iter().for_each(|(_, cause)| cause.count_in(&mut report.dropped));
                built.pieces
            }
            #[cfg(feature = "decomposition")]
            ShapeType::Decomposition => {
                super::decompose::hulls(faces, &self.palette, options, &mut report.warnings)?
            }
            #[cfg(not(feature = "decomposition"))]
            ShapeType::Decomposition => bail!("this build lacks the feature `decomposition`"),
            shape => vec![Solid::of(faces, self.plain[0].axes).cook(shape, &self.palette)?],
        };
        pieces.extend(self.named_pieces()?);
        if pieces.is_empty() {
            return Err(nothing_left());
        }
        Ok((pieces, report))
    }
}

fn all_left_out(objects: &[Object]) -> Error {
    let mut reasons: Vec<&str> = objects.iter().filter_map(|it| it.reason.as_deref()).collect();
    reasons.sort_unstable();
    reasons.dedup();
    // A reason that an option lifts names that option.
    let by_names = !reasons.iter().any(|reason| reason.contains("--"));
    reasons.sort_by_key(|reason| !reason.contains("--"));
    reasons.truncate(3);
    fault!("all of its objects are left out: {}", reasons.join("; "))
        .advise(by_names.then_some("--ignore-names keeps them"))
}

pub(super) fn nothing_left() -> Error {
    Error::new(MeshError::NoTriangles).advise(Some("check --scale"))
}

/// Only a hint: a level and a chair in centimetres can be the same size.
fn unit_hint(bounds: Bounds, suspect_size: Option<f64>) -> Option<String> {
    let size = bounds.size().max_element();
    (size >= suspect_size?).then(|| {
        format!(
            "the model is {size:.0} m across; if it is in centimetres, give --scale 0.01, and if \
             in millimetres, --scale 0.001"
        )
    })
}
