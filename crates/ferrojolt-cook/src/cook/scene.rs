//! A model in the frame of the result, with its parts sorted by what becomes of them.

use super::convex::Solid;
use super::mesh::{self, Face};
use super::{Palette, Piece, origin_of};
use crate::error::{Error, Result, bail, fault};
use crate::height_map::HeightMap;
use crate::limits::{MAX_TRIANGLES, at_most};
use crate::model::Part;
use crate::naming::{self, Role};
use crate::{Bounds, CookOptions, Model, Report, ShapeType};
use ferrojolt::MeshError;
use ferrojolt::glam::{DMat3, DVec3};
use std::mem::take;

pub(super) struct Scene {
    pub model: Model,
    /// The parts that are cooked together, as the options say.
    pub plain: Vec<Part>,
    /// The parts whose names make each one convex shape.
    pub named: Vec<(ShapeType, Part)>,
    pub palette: Palette,
    pub report: Report,
}

impl Scene {
    pub fn of_model(mut model: Model, options: &CookOptions) -> Result<Self> {
        let report = Report {
            source_triangles: model.triangles.len() as u64,
            materials: take(&mut model.materials.names),
            warnings: take(&mut model.warnings),
            files_read: take(&mut model.files_read),
            ..Report::default()
        };
        let mut scene = Self::new(model, report, !options.ignore_names)?;
        scene.check_contents(options)?;

        let place = |point| options.up.turn(point) * options.metres_per_unit();
        scene.model.positions.iter_mut().for_each(|position| *position = place(*position));
        for Part { axes, .. } in
            scene.plain.iter_mut().chain(scene.named.iter_mut().map(|(_, part)| part))
        {
            *axes = DMat3::from_cols(place(axes.x_axis), place(axes.y_axis), place(axes.z_axis));
        }
        let bounds = match scene.model.triangles.is_empty() {
            true => Bounds::of(scene.model.positions.iter().copied()),
            false => Bounds::of(scene.all_faces().flat_map(|face| face.corners)),
        };
        let origin = origin_of(bounds, options);
        scene.model.positions.iter_mut().for_each(|position| *position -= origin);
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
        Self::new(Model::of_one_part(positions.collect(), triangles.collect()), map.report, false)
    }

    fn new(mut model: Model, mut report: Report, by_names: bool) -> Result<Self> {
        let mut parts = take(&mut model.parts);
        parts.retain(|part| !part.triangles.is_empty());
        let roles = match by_names {
            true => naming::roles(&parts, &mut report.warnings),
            false => vec![Role::Plain; parts.len()],
        };
        let (mut plain, mut named) = (Vec::new(), Vec::new());
        for (part, role) in parts.into_iter().zip(roles) {
            match role {
                Role::Plain => plain.push(part),
                Role::Piece(shape) => named.push((shape, part)),
                Role::VisualOnly => report.dropped.visual_only += part.triangles.len() as u64,
            }
        }
        Ok(Self { model, plain, named, palette: Palette::new(&report.materials)?, report })
    }

    fn check_contents(&self, options: &CookOptions) -> Result<()> {
        use ShapeType::{Decomposition, HeightField, Mesh};
        let needs_faces = matches!(options.shape, None | Some(Mesh | Decomposition | HeightField));
        match (self.model.triangles.len(), self.model.positions.len()) {
            (0, 0) => {
                let warning = self.report.warnings.first().map(String::as_str);
                Err(fault!("it has no triangles").advise(warning))
            }
            (0, points) if needs_faces => {
                bail!("it has no triangles, only {points} points; --shape hull wraps those")
            }
            (1.., _) if self.plain.is_empty() && self.named.is_empty() => {
                bail!(
                    "names mark all of its triangles as not for collision; --ignore-names keeps them"
                )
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

    pub fn named_pieces(&self) -> Result<Vec<Piece>> {
        let piece = |(shape, part): &(ShapeType, Part)| {
            let solid = Solid::of(self.faces([part]), part.axes);
            let piece = solid.cook_named(*shape, &self.palette);
            piece.map_err(|error| error.within(format_args!("{:?}", part.names.join(" ").trim())))
        };
        self.named.iter().map(piece).collect()
    }

    pub fn cook(&self, options: &CookOptions) -> Result<(Vec<Piece>, Report)> {
        let (faces, mut dropped) = (self.faces(&self.plain), self.report.dropped);
        let mut pieces = match options.shape.unwrap_or(ShapeType::Mesh) {
            shape if self.model.triangles.is_empty() => {
                vec![Solid::of_points(self.model.positions.clone()).cook(shape, &self.palette)?]
            }
            _ if self.plain.is_empty() => Vec::new(),
            ShapeType::Mesh => {
                let built = mesh::build(faces, DVec3::ZERO, &self.palette, options)?;
                built.dropped.iter().for_each(|(_, cause)| cause.count_in(&mut dropped));
                built.pieces
            }
            #[cfg(feature = "decomposition")]
            ShapeType::Decomposition => super::decompose::hulls(faces, &self.palette, options)?,
            #[cfg(not(feature = "decomposition"))]
            ShapeType::Decomposition => bail!("this build lacks the feature `decomposition`"),
            shape => vec![Solid::of(faces, self.plain[0].axes).cook(shape, &self.palette)?],
        };
        pieces.extend(self.named_pieces()?);
        if pieces.is_empty() {
            return Err(nothing_left());
        }
        Ok((pieces, Report { dropped, ..self.report.clone() }))
    }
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
