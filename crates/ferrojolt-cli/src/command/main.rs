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

/// The exit status, as clap has it.
const WRONG_COMMAND_LINE: u8 = 2;

/// Says which file an error is about.
fn about<E: std::fmt::Display>(path: &std::path::Path) -> impl Fn(E) -> String {
    move |error| format!("{}: {error}", path.display())
}

fn main() -> ExitCode {
    let command = Arguments::parse().command;
    if let Err(error) = command.check() {
        output::complain("error", error);
        return ExitCode::from(WRONG_COMMAND_LINE);
    }
    let outcome = match command {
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
