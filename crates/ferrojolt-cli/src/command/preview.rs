//! `ferrojolt preview`: an orthographic view, drawn with a depth buffer.

use crate::arguments::Preview;
use crate::inspect::Stored;
use crate::output::{self, count, say};
use crate::{Result, about};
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

/// Takes a triangle in the view's frame, and the number of its part.
type Visit<'a> = &'a mut dyn FnMut([DVec3; 3], u32) -> std::result::Result<(), String>;

/// Returns the number of parts. A pack's tiles are loaded one at a time.
fn each_triangle(stored: &Stored, view: DAffine3, visit: Visit) -> Result<u32> {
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
        Stored::Snapshot => return Err("a snapshot cannot be drawn".into()),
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
        let place = |corner: Vec3| transform.transform_point3(corner.as_dvec3());
        return shape.triangles().try_for_each(|corners| visit(corners.map(place), *parts));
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
}

struct Canvas {
    width: usize,
    height: usize,
    samples: Vec<Sample>,
    tested: u64,
}

impl Canvas {
    /// The corners are in samples, with Y up.
    fn fill(&mut self, corners: [DVec3; 3], part: u32) {
        let [a, b, c] = corners;
        let cross = (b - a).cross(c - a);
        // Both sides of a triangle are lit alike.
        let normal = (cross * cross.z.signum()).normalize_or_zero().as_vec3();
        let (first, end) = (a.min(b).min(c).ceil(), a.max(b).max(c).floor() + 1.0);
        for y in first.y as usize..self.height.min(end.y as usize) {
            for x in first.x as usize..self.width.min(end.x as usize) {
                let [p, q, r] = corners.map(|corner| corner.xy() - DVec2::new(x as f64, y as f64));
                let weights = DVec3::new(q.perp_dot(r), r.perp_dot(p), p.perp_dot(q)) / cross.z;
                let depth = weights.dot(DVec3::new(a.z, b.z, c.z)) as f32;
                let sample = &mut self.samples[y * self.width + x];
                if weights.cmpge(DVec3::ZERO).all() && depth.is_finite() && depth > sample.depth {
                    *sample = Sample { depth, part, normal };
                }
                self.tested += 1;
            }
        }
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
        let lit = match here.part {
            0 => BACKGROUND,
            part => part_colour(part) * (0.72 + 0.32 * here.normal.dot(LIGHT)),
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
    each_triangle(stored, DAffine3::from_mat3(turn), &mut |[a, b, c], _| {
        (min, max, triangles) = (min.min(a).min(b).min(c), max.max(a).max(b).max(c), triangles + 1);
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
    let empty = Sample { depth: f32::MIN, part: 0, normal: Vec3::Z };
    let mut canvas = Canvas { width, height, samples: vec![empty; width * height], tested: 0 };
    let budget = MAX_OVERDRAW * canvas.samples.len() as u64 + 16 * triangles;
    let parts = each_triangle(stored, view, &mut |corners, part| {
        canvas.fill(corners, part);
        match canvas.tested > budget {
            true => Err(format!("its triangles cover the picture more than {MAX_OVERDRAW} times")),
            false => Ok(()),
        }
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
    say(format_args!(
        "{} -> {}, {}",
        file.display(),
        output.display(),
        count(parts.into(), "part")
    ));
    Ok(())
}
