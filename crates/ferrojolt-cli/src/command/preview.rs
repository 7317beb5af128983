//! `ferrojolt preview`: an orthographic view, drawn with a depth buffer.

use crate::arguments::Preview;
use crate::failure::{Result, about};
use crate::inspect::Stored;
use crate::output::{self, count, say};
use crate::rims;
use ferrojolt::Shape;
use ferrojolt::glam::{DAffine3, DMat3, DVec2, DVec3, Vec3, Vec3Swizzles};
use ferrojolt_cli::{CookOptions, Format, cook_file};

/// A small file can repeat a large mesh a million times.
const MAX_TRIANGLES: u64 = 1 << 29;
/// The pixels tested, in pictures' worth.
const MAX_OVERDRAW: u64 = 2000;
/// Each pixel is the mean of this many squared.
const SAMPLES: usize = 2;
const BACKGROUND: Vec3 = Vec3::new(0.96, 0.96, 0.95);
const LIGHT: Vec3 = Vec3::new(-0.36, 0.72, 0.59);
/// An edge is drawn where neighbouring normals differ by more than this cosine.
const CREASE: f32 = 0.9;

const PLAIN: Vec3 = Vec3::splat(0.8);
const BACK_FACE: Vec3 = Vec3::new(1.0, 0.0, 1.0);
const RIM: Vec3 = Vec3::new(1.0, 0.0, 0.0);

/// Takes a shape without children, its transform to the view's frame, and its number.
type Visit<'a> = &'a mut dyn FnMut(&Shape, DAffine3, u32) -> std::result::Result<(), String>;

/// Fronts stay fronts in a mirror.
fn triangles_of(shape: &Shape, transform: DAffine3) -> impl Iterator<Item = [DVec3; 3]> {
    let mirrored = transform.matrix3.determinant() < 0.0;
    shape.triangles().map(move |[a, b, c]| {
        if mirrored { [a, c, b] } else { [a, b, c] }
            .map(|at| transform.transform_point3(at.as_dvec3()))
    })
}

/// Returns the number of parts. A pack's tiles are loaded one at a time.
fn each_part(stored: &Stored, view: DAffine3, visit: Visit) -> Result<u32> {
    let mut parts = 0;
    match stored {
        Stored::Shape(shape) => walk(shape, view, &mut parts, visit)?,
        Stored::Pack(pack) => {
            for (number, tile) in pack.tiles().iter().enumerate() {
                walk(
                    &pack.load(number)?,
                    view * DAffine3::from_translation(tile.origin),
                    &mut parts,
                    visit,
                )?;
            }
        }
        Stored::Snapshot(_) => return Err("a snapshot cannot be drawn".into()),
    }
    Ok(parts)
}

fn walk(
    shape: &Shape,
    transform: DAffine3,
    parts: &mut u32,
    visit: Visit,
) -> std::result::Result<(), String> {
    if shape.children().len() == 0 {
        *parts = parts.wrapping_add(1);
        return visit(shape, transform, *parts);
    }
    let scaled = transform * DAffine3::from_scale(shape.scale().as_dvec3());
    shape.children().try_for_each(|child| {
        let placed = DAffine3::from_rotation_translation(
            child.rotation.as_dquat(),
            child.position.as_dvec3(),
        );
        walk(child.shape, scaled * placed, parts, visit)
    })
}

#[derive(Clone, Copy)]
struct Sample {
    /// Higher is nearer.
    depth: f32,
    /// 0 is the background.
    part: u32,
    normal: Vec3,
    is_back: bool,
    is_rim: bool,
}

struct Canvas {
    width: usize,
    height: usize,
    samples: Vec<Sample>,
    tested: u64,
    /// Parts lose their colours, so that the marks stand out.
    has_marks: bool,
    marks_backs: bool,
    rim_edges: u64,
}

impl Canvas {
    /// The corners are in samples, with Y up.
    fn fill(&mut self, corners: [DVec3; 3], part: u32) {
        let [a, b, c] = corners;
        let cross = (b - a).cross(c - a);
        // Both sides of a triangle are lit alike.
        let normal = (cross * cross.z.signum()).normalize_or_zero().as_vec3();
        let is_back = cross.z < 0.0;
        // Of a sheet with two sides, the front wins.
        let bias = if is_back && self.marks_backs { 0.05 } else { 0.0 };
        let (first, end) = (a.min(b).min(c).ceil(), a.max(b).max(c).floor() + 1.0);
        for y in first.y as usize..self.height.min(end.y as usize) {
            for x in first.x as usize..self.width.min(end.x as usize) {
                let [p, q, r] = corners.map(|corner| corner.xy() - DVec2::new(x as f64, y as f64));
                let weights = DVec3::new(q.perp_dot(r), r.perp_dot(p), p.perp_dot(q)) / cross.z;
                let depth = (weights.dot(DVec3::new(a.z, b.z, c.z)) - bias) as f32;
                let sample = &mut self.samples[y * self.width + x];
                if weights.cmpge(DVec3::ZERO).all() && depth.is_finite() && depth > sample.depth {
                    *sample = Sample { depth, part, normal, is_back, is_rim: sample.is_rim };
                }
                self.tested += 1;
            }
        }
    }

    /// It shows through whatever lies before it.
    fn draw_rim(&mut self, [from, to]: [DVec2; 2]) {
        let steps = from.distance(to).ceil().max(1.0) as u64;
        for step in 0..=steps {
            let [x, y] =
                (from.lerp(to, step as f64 / steps as f64) - 1.0).to_array().map(|it| it as usize);
            for y in y..self.height.min(y + 2 * SAMPLES) {
                let row = self.samples[y * self.width..][..self.width].iter_mut();
                row.skip(x).take(2 * SAMPLES).for_each(|sample| sample.is_rim = true);
            }
        }
        self.tested += steps;
        self.rim_edges += 1;
    }

    fn colour(&self, x: usize, y: usize) -> Vec3 {
        let at = |x: usize, y: usize| {
            self.samples[y.min(self.height - 1) * self.width + x.min(self.width - 1)]
        };
        let here = at(x, y);
        let is_edge = [at(x + 1, y), at(x, y + 1)].iter().any(|next| {
            // A surface at a grazing angle falls away quickly without being an edge.
            let step = (next.depth - here.depth).abs() * here.normal.z.min(next.normal.z);
            next.part != here.part
                || (here.part != 0 && (next.normal.dot(here.normal) < CREASE || step > 3.0))
        });
        let light = 0.72 + 0.32 * here.normal.dot(LIGHT);
        let lit = match here.part {
            _ if here.is_rim => return RIM,
            0 => BACKGROUND,
            _ if here.is_back && self.marks_backs => BACK_FACE * light,
            _ if self.has_marks => PLAIN * light,
            part => part_colour(part) * light,
        };
        if is_edge { lit * 0.35 } else { lit }
    }

    fn pixels(&self) -> Vec<u8> {
        let mut pixels = Vec::with_capacity(3 * self.samples.len() / (SAMPLES * SAMPLES));
        for y in (0..self.height).step_by(SAMPLES).rev() {
            for x in (0..self.width).step_by(SAMPLES) {
                let colours = (0..SAMPLES * SAMPLES)
                    .map(|at| self.colour(x + at % SAMPLES, y + at / SAMPLES));
                let mean = colours.sum::<Vec3>() / (SAMPLES * SAMPLES) as f32;
                pixels.extend((mean * 255.0).round().to_array().map(|channel| channel as u8));
            }
        }
        pixels
    }
}

/// Steps of the golden ratio keep the hues of nearby numbers far apart.
fn part_colour(part: u32) -> Vec3 {
    let hue = (f64::from(part) * 0.618_033_988_75).fract() as f32;
    let pure = ((Vec3::new(1.0, 2.0 / 3.0, 1.0 / 3.0) + hue).fract() * 6.0 - 3.0).abs() - 1.0;
    Vec3::ONE.lerp(pure.clamp(Vec3::ZERO, Vec3::ONE), 0.58) * 0.96
}

fn draw(stored: &Stored, arguments: &Preview) -> Result<(Canvas, u32)> {
    let turn = DMat3::from_rotation_x(arguments.pitch.to_radians())
        * DMat3::from_rotation_y(-arguments.yaw.to_radians());
    let (mut min, mut max, mut triangles) = (DVec3::INFINITY, DVec3::NEG_INFINITY, 0);
    each_part(stored, DAffine3::from_mat3(turn), &mut |shape, transform, _| {
        for [a, b, c] in triangles_of(shape, transform) {
            (min, max) = (min.min(a).min(b).min(c), max.max(a).max(b).max(c));
            triangles += 1;
        }
        match triangles > MAX_TRIANGLES {
            true => {
                Err(format!("it has more than the {MAX_TRIANGLES} triangles that can be drawn"))
            }
            false => Ok(()),
        }
    })?;
    if triangles == 0 {
        return Err("it has no surface to draw".into());
    }

    let [width, height] = arguments.size.map(|side| side as usize * SAMPLES);
    let frame = DVec2::new(width as f64, height as f64);
    let zoom = 0.92 * (frame / (max - min).xy().max(DVec2::splat(1e-9))).min_element();
    let view = DAffine3::from_mat3_translation(
        turn * zoom,
        frame.extend(0.0) / 2.0 - min.midpoint(max) * zoom,
    );
    let empty = Sample { depth: f32::MIN, part: 0, normal: Vec3::Z, is_back: false, is_rim: false };
    let mut canvas = Canvas {
        width,
        height,
        samples: vec![empty; width * height],
        tested: 0,
        has_marks: arguments.back_faces || arguments.holes,
        marks_backs: arguments.back_faces,
        rim_edges: 0,
    };
    let budget = MAX_OVERDRAW * canvas.samples.len() as u64 + 16 * triangles;
    let check = |canvas: &Canvas| match canvas.tested > budget {
        true => Err(format!("its triangles cover the picture more than {MAX_OVERDRAW} times")),
        false => Ok(()),
    };
    let parts = each_part(stored, view, &mut |shape, transform, part| {
        for corners in triangles_of(shape, transform) {
            canvas.fill(corners, part);
            check(&canvas)?;
        }
        for edge in if arguments.holes { rims::of(shape) } else { Vec::new() } {
            canvas.draw_rim(edge.map(|end| transform.transform_point3(end.as_dvec3()).xy()));
            check(&canvas)?;
        }
        Ok(())
    })?;
    Ok((canvas, parts))
}

pub fn run(arguments: &Preview) -> Result<()> {
    let Preview { file, output, size: [width, height], .. } = arguments;
    output::check_distinct(output, [&**file])?;
    let stored = match Format::of(file) {
        Some(_) => Stored::Shape(cook_file(file, &CookOptions::default())?.shape),
        None => Stored::open(file)?.1,
    };
    let (canvas, parts) = draw(&stored, arguments).map_err(about(file))?;

    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, *width, *height);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&canvas.pixels())?;
    writer.finish()?;
    output::write_atomically(output, &bytes)?;
    let rims = arguments.holes.then(|| format!(", {}", count(canvas.rim_edges, "open edge")));
    let (parts, rims) = (count(parts.into(), "part"), rims.unwrap_or_default());
    say(format_args!("{} -> {}, {parts}{rims}", file.display(), output.display()));
    Ok(())
}
