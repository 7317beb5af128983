//! `ferrojolt cook` for one file.

use crate::arguments::Cook;
use crate::failure::Result;
use crate::folder;
use crate::job::Job;
use crate::outcome::failure_json;
use crate::output;
use crate::settings::Settings;

pub fn run(arguments: &Cook) -> Result<()> {
    let fault = cook_all(arguments).inspect_err(|error| {
        if arguments.json {
            output::print_json(&failure_json(&arguments.input, &error.to_string()));
        }
    })?;
    fault.map_or(Ok(()), |fault| Err(fault.into()))
}

/// Returns what went wrong in a folder. After an `Err` it has printed no JSON.
fn cook_all(arguments: &Cook) -> Result<Option<String>> {
    let threads = arguments.jobs.unwrap_or(0).into();
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
    let input = &arguments.input;
    if input.is_dir() {
        return folder::run(arguments);
    }
    let job = Job::new(input, &Settings::new(arguments).of(input)?, arguments);
    let beside = input.with_extension(job.extension());
    let output = match &arguments.output {
        Some(folder) if folder.is_dir() => folder.join(beside.file_name().unwrap_or_default()),
        Some(file) => file.clone(),
        None => beside,
    };
    // Outside the pool, a large mesh would be cooked on all cores, whatever `--jobs` says.
    let outcome = rayon::scope(|_| job.cook(&output))?;
    if let Some(depfile) = &arguments.depfile {
        output::write_depfile(depfile, [outcome.rule()].into_iter())?;
    }
    if arguments.json {
        output::print_json(&outcome.json());
    } else {
        outcome.print();
    }
    outcome.print_advice();
    Ok(None)
}
