//! Time and peak memory of reading, cooking and saving a terrain, by its size and format.
//!
//! `cargo bench -p ferrojolt-cli --bench input_size -- [MILLIONS OF TRIANGLES, default 1] [FORMAT...]` compares that size
//! with a tenth of it. Each run is a process of its own, runs alternate, and the best of `ROUNDS`
//! (default 5) counts.

use ferrojolt_cli::{CookOptions, cook_file};
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const FORMATS: [&str; 4] = ["obj", "stl", "ply", "gltf"];

fn write_terrain(path: &Path, format: &str, triangles: f64) -> Result<()> {
    let side = (triangles / 2.0).sqrt().round() as u32 + 1;
    let vertex = |at: u32| {
        let (x, z) = ((at % side) as f32 / 2.0, (at / side) as f32 / 2.0);
        [x, (x / 9.0).sin() * (z / 7.0).cos() * 4.0, z]
    };
    let cells = (0..side * (side - 1)).filter(|at| at % side < side - 1);
    let faces = cells.flat_map(|at| [[at, at + side, at + 1], [at + 1, at + side, at + side + 1]]);
    let (mut vertices, vertex_count, count) =
        ((0..side * side).map(vertex), side * side, 2 * (side - 1).pow(2));
    let floats = |position: [f32; 3]| position.map(f32::to_le_bytes).concat();

    let mut out = BufWriter::new(File::create(path)?);
    let face_prefix: &[u8] = match format {
        "obj" => {
            vertices.try_for_each(|[x, y, z]| writeln!(out, "v {x} {y:.6} {z}"))?;
            for [a, b, c] in faces {
                writeln!(out, "f {} {} {}", a + 1, b + 1, c + 1)?;
            }
            return Ok(out.flush()?);
        }
        "stl" => {
            out.write_all(&[&[0; 80][..], &count.to_le_bytes()].concat())?;
            for face in faces {
                out.write_all(
                    &[&[0; 12][..], &face.map(vertex).map(floats).concat(), &[0; 2]].concat(),
                )?;
            }
            return Ok(out.flush()?);
        }
        "ply" => {
            writeln!(out, "ply\nformat binary_little_endian 1.0\nelement vertex {vertex_count}")?;
            writeln!(
                out,
                "property float x\nproperty float y\nproperty float z\nelement face {count}"
            )?;
            writeln!(out, "property list uchar uint vertex_indices\nend_header")?;
            &[3]
        }
        _ => {
            let buffer = path.with_extension("bin");
            let document = serde_json::json!({
                "asset": {"version": "2.0"}, "nodes": [{"mesh": 0}],
                "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
                "buffers": [{"uri": buffer.file_name().and_then(|name| name.to_str())}],
                "bufferViews": [{"buffer": 0, "byteLength": 12 * (vertex_count + count)}],
                "accessors": [
                    {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": vertex_count},
                    {"bufferView": 0, "byteOffset": 12 * vertex_count, "componentType": 5125, "type": "SCALAR", "count": 3 * count},
                ],
            });
            write!(out, "{document}")?;
            out = BufWriter::new(File::create(buffer)?);
            &[]
        }
    };
    vertices.try_for_each(|position| out.write_all(&floats(position)))?;
    for face in faces {
        out.write_all(&[face_prefix, face.map(u32::to_le_bytes).as_flattened()].concat())?;
    }
    Ok(out.flush()?)
}

/// Of all threads, in the kernel too. Linux counts it in hundredths.
fn cpu_seconds() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/stat").ok()?;
    let ticks = status.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
    ticks.map(|ticks| Some(ticks.parse::<f64>().ok()? / 100.0)).sum()
}

/// Prints CPU seconds and the peak of resident memory in megabytes. Where the system tells
/// neither, only wall-clock seconds.
fn run(path: &str) -> Result<()> {
    let start = Instant::now();
    std::hint::black_box(cook_file(path, &CookOptions::default())?.shape.save_binary_state()?);
    let seconds = cpu_seconds().unwrap_or(start.elapsed().as_secs_f64());
    let kibibytes = std::fs::read_to_string("/proc/self/status").ok().and_then(|text| {
        text.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<f64>().ok()
    });
    println!("{seconds} {}", kibibytes.unwrap_or(f64::NAN) * 1024.0 / 1e6);
    Ok(())
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let [flag, path] = &arguments[..]
        && flag == "--run"
    {
        return run(path);
    }
    let millions = arguments.iter().find_map(|argument| argument.parse().ok()).unwrap_or(1.0);
    let rounds: u32 = std::env::var("ROUNDS").map_or(Ok(5), |rounds| rounds.parse())?;
    let is_named = |format: &str| arguments.iter().any(|argument| argument == format);
    for format in
        FORMATS.into_iter().filter(|format| is_named(format) || !FORMATS.into_iter().any(is_named))
    {
        let folder = tempfile::tempdir()?;
        let paths = ["small", "large"].map(|name| folder.path().join(name).with_extension(format));
        write_terrain(&paths[0], format, millions * 1e5)?;
        write_terrain(&paths[1], format, millions * 1e6)?;
        let mut best = [[f64::NAN; 2]; 2];
        for _ in 0..rounds {
            for (path, best) in paths.iter().zip(&mut best) {
                let output =
                    Command::new(std::env::current_exe()?).arg("--run").arg(path).output()?;
                let line = String::from_utf8(output.stdout)?;
                let (seconds, memory) =
                    line.trim().split_once(' ').ok_or(String::from_utf8(output.stderr)?)?;
                *best = [best[0].min(seconds.parse()?), best[1].min(memory.parse()?)];
            }
        }
        let [[small_time, small_memory], [time, memory]] = best;
        println!(
            "{format:4} {} M triangles: {small_time:.2} s, {small_memory:.0} MB; {millions} M: {time:.2} s, \
             {memory:.0} MB; {:.1} times the time, {:.1} times the memory",
            millions / 10.0,
            time / small_time,
            memory / small_memory,
        );
    }
    Ok(())
}
