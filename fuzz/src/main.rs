//! Runs a fuzzer in child processes, so that an abort or a hang can be traced to its seed.

use ferrojolt_fuzz::{TRACING, Tally, fuzzer};
use std::error::Error;
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::ops::Range;
use std::path::Path;
use std::process::{self, Command, ExitCode, Stdio};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};
use std::{env, thread};

const USAGE: &str = "\
usage: ferrojolt-fuzz FUZZER COUNT [FIRST_SEED]   runs COUNT seeds
       ferrojolt-fuzz FUZZER COUNT new            runs them from a random one, which it prints
       ferrojolt-fuzz FUZZER replay SEED          runs one, and prints what it does
FUZZER is shapes, snapshots, deltas, packs, obj, gltf, draco, meshopt, fbx, stl, ply, heights, tiff, api, replay or crowds.";

/// An input takes milliseconds. The rest is room for a busy machine.
const HANG: Duration = Duration::from_secs(60);
/// A child ends after this long, which is when LeakSanitizer looks.
const SHIFT: Duration = Duration::from_secs(60);
const MOST_FINDINGS: u32 = 100;

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    match dispatch(&arguments.iter().map(String::as_str).collect::<Vec<_>>()) {
        Ok(0) => ExitCode::SUCCESS,
        Ok(_) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("{error}\n{USAGE}");
            ExitCode::from(2)
        }
    }
}

/// Returns the number of findings.
fn dispatch(arguments: &[&str]) -> Outcome<u32> {
    match *arguments {
        [name, "replay", seed] => {
            let mut fuzzer = fuzzer(name).ok_or("no such fuzzer")?;
            TRACING.store(true, Ordering::Relaxed);
            fuzzer.run(seed.parse()?, &mut Tally::default());
            Ok(0)
        }
        [name, "child", start, end, progress] => {
            work(name, start.parse()?..end.parse()?, progress.as_ref()).map(|()| 0)
        }
        [name, count] => supervise(name, 0..count.parse()?),
        [name, count, first] => {
            let first = if first == "new" { fastrand::u64(..1 << 48) } else { first.parse()? };
            println!("{name}: starting at seed {first}");
            supervise(name, first..first.saturating_add(count.parse()?))
        }
        _ => Err("wrong number of arguments".into()),
    }
}

/// Writes each seed to `progress` before it runs, and at the end the tally to standard output.
fn work(name: &str, seeds: Range<u64>, progress: &Path) -> Outcome<()> {
    let mut fuzzer = fuzzer(name).ok_or("no such fuzzer")?;
    let mut progress = File::options().write(true).open(progress)?;
    let (start, mut tally) = (Instant::now(), Tally::default());
    for seed in seeds.take_while(|_| start.elapsed() < SHIFT) {
        progress.rewind()?;
        progress.write_all(&seed.to_le_bytes())?;
        fuzzer.run(seed, &mut tally);
    }
    tally.0.iter().for_each(|(what, count)| println!("{count} {what}"));
    Ok(())
}

fn supervise(name: &str, seeds: Range<u64>) -> Outcome<u32> {
    let progress = env::temp_dir().join(format!("ferrojolt-fuzz-{}", process::id()));
    let (start, mut tally) = (Instant::now(), Tally::default());
    let (mut next, mut findings) = (seeds.start, 0);
    while next < seeds.end && findings < MOST_FINDINGS {
        let finding = watch_child(name, next..seeds.end, &progress, &mut tally)?;
        let last = last_seed(&progress);
        fs::remove_file(&progress)?;
        let last = last.ok_or("the fuzzer did not start")?;
        next = last + 1;
        match finding {
            Some(how) => println!("FINDING: {name} seed {last} {how}"),
            None => println!("{name}: {} seeds after {:.0?}", next - seeds.start, start.elapsed()),
        }
        findings += u32::from(finding.is_some());
    }
    tally.0.iter().for_each(|(what, count)| println!("{count:>12} {what}"));
    println!("{name}: {findings} findings in seeds {}..{next}", seeds.start);
    Ok(findings)
}

/// Returns how the child failed, if it did.
fn watch_child(
    name: &str,
    seeds: Range<u64>,
    progress: &Path,
    tally: &mut Tally,
) -> Outcome<Option<&'static str>> {
    File::create_new(progress)?;
    let mut child = Command::new(env::current_exe()?)
        .args([name, "child", &seeds.start.to_string(), &seeds.end.to_string()])
        .arg(progress)
        .stdout(Stdio::piped())
        .spawn()?;
    let output = child.stdout.take().ok_or("the child has no output")?;
    let report = thread::spawn(|| io::read_to_string(output));
    let (mut seen, mut since) = (None, Instant::now());
    // ThreadSanitizer makes the largest crowds take about a minute.
    let patience = if env::var_os("TSAN_OPTIONS").is_some() { 4 * HANG } else { HANG };
    while !report.is_finished() {
        thread::sleep(Duration::from_millis(50));
        let seed = last_seed(progress);
        if seed != seen {
            (seen, since) = (seed, Instant::now());
        } else if since.elapsed() > patience {
            child.kill()?;
            child.wait()?;
            return Ok(Some("hangs"));
        }
    }
    let report = report.join().map_err(|_| "the child's output was lost")??;
    for (count, what) in report.lines().filter_map(|line| line.split_once(' ')) {
        tally.add(what, count.parse()?);
    }
    let how = if report.is_empty() { "fails" } else { "or an earlier one fails at exit" };
    Ok((!child.wait()?.success()).then_some(how))
}

fn last_seed(progress: &Path) -> Option<u64> {
    Some(u64::from_le_bytes(fs::read(progress).ok()?.try_into().ok()?))
}
