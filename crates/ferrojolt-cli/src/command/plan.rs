//! Decides for each entry of a folder whether it is cooked, and to which output.

use crate::arguments::Cook;
use crate::failure::about;
use crate::fate::Fate;
use crate::job::Job;
use crate::search::{self, Entry};
use crate::settings::{self, Settings};
use crate::texture::{Guess, Materials};
use ferrojolt_cli::Format;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// Models and height maps that are not read. Passing over one of these is worth a warning.
const FOREIGN: [&str; 27] = [
    "3dm", "3ds", "3mf", "abc", "asc", "blend", "bt", "c4d", "dae", "drc", "dxf", "hgt", "iges",
    "igs", "lwo", "ma", "max", "mb", "off", "skp", "step", "stp", "usd", "usda", "usdc", "usdz",
    "x3d",
];

#[derive(Default)]
pub struct Plan {
    /// With their outputs.
    pub jobs: Vec<(Job, PathBuf)>,
    /// The entries that are not cooked.
    pub others: Vec<(PathBuf, Fate)>,
    pub warnings: Vec<String>,
}

fn is_picture(path: &Path) -> bool {
    matches!(Format::of(path), Some(Format::Png | Format::Tiff))
}

impl Plan {
    pub fn new(arguments: &Cook, output_folder: &Path) -> Self {
        let (entries, mut settings) = (search::entries(&arguments.input), Settings::new(arguments));
        let materials = Materials::among(entries.iter().map(|(path, _)| &**path));
        let (mut plan, mut jobs) = (Self::default(), Vec::new());
        for (path, entry) in entries {
            let outcome = match entry {
                Entry::Unreadable(error) => Err(Fate::Failed(about(&path)(error))),
                Entry::Closed(reason) => Err(Fate::Skipped(reason.into())),
                Entry::File if search::is_output(&path) || path.ends_with(settings::FILE_NAME) => {
                    continue;
                }
                Entry::File => plan.job(&path, &mut settings, &materials, arguments),
            };
            match outcome {
                Ok(job) => jobs.push(job),
                Err(fate) => plan.others.push((path, fate)),
            }
        }
        plan.warnings.extend(settings.unused_rules(&arguments.input));
        let outputs = outputs(&jobs, &arguments.input, output_folder);
        Self { jobs: jobs.into_iter().zip(outputs).collect(), ..plan }
    }

    fn job(
        &mut self,
        path: &Path,
        settings: &mut Settings,
        materials: &Materials,
        arguments: &Cook,
    ) -> Result<Job, Fate> {
        let chosen = settings.of(path);
        if chosen.as_ref().is_ok_and(|chosen| chosen.skip == Some(true)) {
            return Err(Fate::Skipped("the settings skip it".into()));
        } else if Format::of(path).is_none() {
            let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
            if FOREIGN.iter().any(|foreign| extension == *foreign) {
                let advice =
                    "its format is unsupported; export it to another, or skip it in the settings";
                self.warnings.push(about(path)(advice));
            }
            return Err(Fate::Skipped("its format is unsupported".into()));
        }
        let chosen = chosen.map_err(|error| Fate::Failed(about(path)(error)))?;
        let mut job = Job::new(path, &chosen, arguments);
        if is_picture(path) && chosen.skip.is_none() {
            match materials
                .guess(path, chosen.flags.give_heights() || arguments.flags.give_heights())
            {
                Guess::Texture(reason) => return Err(Fate::Texture(reason.into())),
                Guess::ByDepth => job.options = job.options.refuse_eight_bits(true),
                Guess::HeightMap => {}
            }
        }
        Ok(job)
    }
}

/// `a/chair.obj` becomes `a/chair.shape`, or `a/chair.obj.shape` if another input would take that name.
fn outputs(jobs: &[Job], source: &Path, folder: &Path) -> Vec<PathBuf> {
    // Some file systems ignore case.
    let key = |path: &Path| path.to_string_lossy().to_lowercase();
    let stem = |job: &Job| key(&job.input.with_extension(""));
    // A picture is most often the texture of the model beside it, so it leaves that its name.
    let mut claims = HashMap::<String, [u32; 2]>::new();
    for job in jobs {
        claims.entry(key(&job.input)).or_default()[0] += 1;
        claims.entry(stem(job)).or_default()[usize::from(is_picture(&job.input))] += 1;
    }
    let output = |job: &Job| {
        let path = folder.join(job.input.strip_prefix(source).unwrap_or(&job.input));
        match (claims[&stem(job)], is_picture(&job.input)) {
            ([1, _], false) | ([0, 1], true) => path.with_extension(job.extension()),
            _ => path.with_added_extension(job.extension()),
        }
    };
    jobs.iter().map(output).collect()
}
