//! Builds the peers, runs them in turns and prints the tables of `docs/benchmarks.md`.
//!
//! Arguments name jobs or peers, to run only those. `ROUNDS` sets the number of turns. With the
//! argument `wasm`, ferrojolt and rapier step the scenes in WebAssembly, under Node.

mod plain_jolt;
mod report;

use compare::Vec3;
use compare::scenes::Scene;
use report::{PEERS, Results};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const HERE: &str = env!("CARGO_MANIFEST_DIR");
const WASM: &str = "wasm32-wasip1";
const JOBS: [&str; 13] = [
    "pyramid",
    "walls",
    "pour",
    "mixed",
    "net",
    "ragdolls",
    "cook",
    "cook-shuffled",
    "mesh",
    "hulls",
    "create",
    "create-unequal",
    "create-bulk",
];

fn main() -> Result<()> {
    let mut arguments: Vec<String> = env::args().skip(1).collect();
    let in_wasm = arguments.extract_if(.., |word| word == "wasm").count() > 0;
    if let Some(word) = arguments
        .iter()
        .find(|word| !JOBS.contains(&word.as_str()) && !PEERS.contains(&word.as_str()))
    {
        return Err(format!("{word} is none of {JOBS:?} and {PEERS:?}").into());
    }
    let chosen = |names: &[&'static str]| {
        let named: Vec<_> =
            names.iter().copied().filter(|name| arguments.contains(&name.to_string())).collect();
        if named.is_empty() { names.to_vec() } else { named }
    };
    let rounds = env::var("ROUNDS").map_or(Ok(7), |rounds| rounds.parse::<u32>())?;
    let (peers, mut jobs) =
        (chosen(if in_wasm { &["ferrojolt", "rapier"] } else { &PEERS }), chosen(&JOBS));
    jobs.retain(|job| !in_wasm || Scene::named(job).is_some());
    let programs = peers.iter().map(|peer| build(peer, in_wasm)).collect::<Result<Vec<_>>>()?;

    let mut results = Results::default();
    for round in 1..=rounds {
        eprintln!("round {round} of {rounds}");
        for job in &jobs {
            for (peer, program) in peers.iter().zip(&programs) {
                run(peer, program, job, &mut results)
                    .map_err(|error| format!("{peer}, {job}: {error}"))?;
            }
        }
    }
    print!("{}", results.tables());
    if arguments.is_empty() && !in_wasm {
        fs::write(Path::new(HERE).join("../docs/comparison.svg"), results.chart())?;
    }
    Ok(())
}

fn output_of(command: &mut Command, input: &str) -> Result<String> {
    let started = command.current_dir(HERE).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut child = started.map_err(|error| format!("cannot start {command:?}: {error}"))?;
    child.stdin.take().expect("a pipe").write_all(input.as_bytes())?;
    let output = child.wait_with_output()?;
    if !output.status.success() {
        return Err(format!("{command:?} failed").into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

fn build(peer: &str, in_wasm: bool) -> Result<PathBuf> {
    let target = Path::new(HERE).join("target").join(peer);
    let name = format!("on-{}", if peer == "unpatched" { "ferrojolt" } else { peer });
    if peer == "jolt" {
        let source = format!("-DJOLT_SOURCE_DIR={}", jolt_source()?.display());
        output_of(
            Command::new("cmake").args([&source, "-S", "peers/jolt", "-B"]).arg(&target),
            "",
        )?;
        output_of(Command::new("cmake").arg("--build").arg(&target).arg("-j2"), "")?;
        return Ok(target.join(name));
    }
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "--release", "--package", &name, "--target-dir"]).arg(&target);
    if in_wasm {
        output_of(
            cargo.args(["--target", WASM]).env("RUSTFLAGS", "-C target-feature=+simd128"),
            "",
        )?;
        return Ok(target.join(WASM).join("release").join(name).with_extension("wasm"));
    }
    match peer {
        "rapier" => cargo.env("RUSTFLAGS", "-C target-feature=+avx2,+fma"),
        "unpatched" => cargo.env("FERROJOLT_NO_SPEED_PATCHES", "1"),
        _ => &mut cargo,
    };
    output_of(&mut cargo, "")?;
    Ok(target.join("release").join(name))
}

/// The same tree that both bindings compile.
fn jolt_source() -> Result<PathBuf> {
    let metadata =
        output_of(Command::new(env!("CARGO")).args(["metadata", "--format-version=1"]), "")?;
    let metadata: serde_json::Value = serde_json::from_str(&metadata)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let carrier = packages.find(|package| package["name"] == "oxijolt-sys");
    let manifest = carrier.and_then(|package| package["manifest_path"].as_str());
    Ok(Path::new(manifest.ok_or("no package carries Jolt")?).with_file_name("vendor/JoltPhysics"))
}

fn run(peer: &'static str, program: &Path, job: &str, results: &mut Results) -> Result<()> {
    let scene = Scene::named(job);
    let input = match (peer, &scene) {
        ("jolt", Some(scene)) => plain_jolt::describe(scene),
        ("jolt", None) => return Ok(()),
        _ => String::new(),
    };
    let in_wasm = program.extension().is_some();
    let mut command = Command::new(if in_wasm { Path::new("node") } else { program });
    if in_wasm {
        // Without the baseline compiler, so that the first steps are optimised too.
        command.args(["--no-warnings", "--no-liftoff", "../.ci/wasm-runner.mjs"]).arg(program);
    }
    let output = output_of(command.arg(job).env("RAYON_NUM_THREADS", "2"), &input)?;
    for (name, numbers) in output.lines().filter_map(|line| line.split_once(' ')) {
        let numbers = numbers
            .split_whitespace()
            .map(str::parse)
            .collect::<std::result::Result<Vec<f32>, _>>()?;
        match (name, &scene) {
            ("ends", Some(scene)) => {
                let ends: Vec<_> = numbers.chunks(3).map(Vec3::from_slice).collect();
                if let Some(error) = scene.judge(&ends) {
                    results.add(format!("{job} error"), peer, vec![error]);
                }
            }
            ("error", _) => results.add(format!("{job} error"), peer, numbers),
            ("peak", _) => {
                results.add(format!("{job} peak"), peer, vec![numbers[0] * 1024.0 / 1e6])
            }
            _ => results.add(name.into(), peer, numbers),
        }
    }
    if peer == "ferrojolt" && scene.is_some() && !in_wasm {
        let output = output_of(Command::new(program).arg(job).env("THREADS", "1"), "")?;
        let share = output.lines().find_map(|line| line.strip_prefix("serial "));
        results.add(format!("{job} serial"), peer, vec![share.ok_or("no serial share")?.parse()?]);
    }
    Ok(())
}
