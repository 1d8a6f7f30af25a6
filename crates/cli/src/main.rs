//! The `eksynth` command: arguments, the order of the steps, and rendering. The work is done by the other crates.
//!
//! Each file of `commands` has one command's `Args` and its `run`, which gives an [`Exit`]. The
//! other modules are what those share:
//!
//! | Module | Gives |
//! |---|---|
//! | `source` | The assembly, from a config, a program or a folder |
//! | `aws`, `session` | The flags that choose an account, and the chosen stacks with a way to reach them |
//! | `console` | The observer of a run: progress, prompts and advice |
//! | `kubernetes` | The phases through which `eksynth_kube` joins a diff, a deploy or a deletion |
//! | `terminal` | The output streams, and text that is safe to print |

mod aws;
mod codes;
mod commands;
mod console;
mod exit;
mod kubernetes;
mod lookups;
mod outputs_file;
mod session;
mod source;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

use exit::{Exit, UsageError};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let exit = commands::Cli::parse().run().unwrap_or_else(|error| {
        terminal::error(&error);
        if error.is::<UsageError>() { Exit::Usage } else { Exit::Failed }
    });
    match terminal::finish() {
        Ok(()) => exit.into(),
        Err(error) => {
            terminal::error(&error);
            if exit == Exit::Detached { exit } else { Exit::Failed }.into()
        }
    }
}
