//! The `ferrojolt` command.

mod arguments;
mod cache;
mod cook;
mod folder;
mod inspect;
mod output;
mod preview;

use arguments::{Arguments, Command};
use clap::Parser;
use std::process::ExitCode;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Says which file an error is about.
fn about<E: std::fmt::Display>(path: &std::path::Path) -> impl Fn(E) -> String {
    move |error| format!("{}: {error}", path.display())
}

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Cook(arguments) => cook::run(&arguments),
        Command::Info { file, all } => inspect::info(&file, all),
        Command::Verify { files } => inspect::verify(&files),
        Command::Preview(arguments) => preview::run(&arguments),
    };
    outcome.map_or_else(
        |error| {
            output::complain("error", error);
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
