//! Writing files whole or not at all, and printing.

use crate::failure::{Result, about};
use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Prints a line. A closed pipe, as after `| head`, is no reason to stop the work.
pub fn say(line: impl Display) {
    let _ = writeln!(io::stdout(), "{}", printable(line));
}

pub fn complain(kind: &str, message: impl Display) {
    let _ = writeln!(io::stderr(), "{kind}: {}", printable(message));
}

/// A file's name must not be able to steer the terminal.
fn printable(text: impl Display) -> String {
    text.to_string().replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}

pub fn print_json(value: &serde_json::Value) {
    let _ = writeln!(io::stdout(), "{value}");
}

pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn bounds(min: [f64; 3], max: [f64; 3]) -> String {
    let [min, max] = [min, max]
        .map(|corner| corner.map(|at| format!("{at:.3}").replace("-0.000", "0.000")).join(", "));
    format!("({min}) to ({max})")
}

/// Refuses to write over something that was read.
pub fn check_distinct<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    let Ok(real) = output.canonicalize() else { return Ok(()) };
    if inputs.into_iter().any(|input| input.canonicalize().is_ok_and(|input| input == real)) {
        return Err(about(output)("this is an input, so it cannot be an output").into());
    }
    Ok(())
}

/// Writes beside `path` and then renames, so that an interrupted run leaves the old file whole.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        // A link stays a link.
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        if path.exists() && !path.is_file() {
            return Err(io::Error::other("the output must be a regular file"));
        }
        let folder = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        let mut builder = tempfile::Builder::new();
        // Less the umask, as for any new file.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut file = builder.prefix(".ferrojolt-").tempfile_in(folder)?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    };
    Ok(write().map_err(about(path))?)
}

/// A rule for each output, in the syntax that Make and Ninja share.
pub fn write_depfile<'a>(
    path: &Path,
    rules: impl Iterator<Item = (&'a Path, &'a [PathBuf])>,
) -> Result<()> {
    let mut text = Vec::new();
    for (output, inputs) in rules {
        check_distinct(path, inputs.iter().map(PathBuf::as_path).chain([output]))?;
        escape(output, &mut text)?;
        text.push(b':');
        for input in inputs {
            text.push(b' ');
            escape(input, &mut text)?;
        }
        text.push(b'\n');
    }
    write_atomically(path, &text)
}

fn escape(path: &Path, text: &mut Vec<u8>) -> Result<()> {
    for &byte in path.as_os_str().as_encoded_bytes() {
        match byte {
            b'\\' if cfg!(windows) => text.push(b'/'),
            b':' if cfg!(windows) => text.push(byte),
            b' ' | b'#' | b':' => text.extend([b'\\', byte]),
            b'$' => text.extend(b"$$"),
            // Make would take these for the start of a recipe, an assignment or an escape.
            ..b' ' | b';' | b'=' | b'|' | b'\\' => {
                let cause = format!("a depfile cannot name a path with {:?}", char::from(byte));
                return Err(about(path)(cause).into());
            }
            _ => text.push(byte),
        }
    }
    Ok(())
}
