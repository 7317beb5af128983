//! The `ferrojolt` command.

mod arguments;
mod cache;
mod cook;
mod failure;
mod fate;
mod folder;
mod inspect;
mod job;
mod outcome;
mod output;
mod plan;
mod preview;
mod rims;
mod search;
mod settings;
mod stale;
mod texture;

use arguments::{Arguments, Command};
use clap::Parser;
use std::process::ExitCode;

/// The exit status, as clap has it.
const WRONG_COMMAND_LINE: u8 = 2;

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
        Command::Diff { first, second, all } => inspect::diff([&first, &second], all),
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
