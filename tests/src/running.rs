use std::io::{BufRead, BufReader, Read};
use std::process::{Child, ChildStderr, Command, Stdio};

use crate::Outcome;

/// A program that a test acts on while it runs. It is killed when dropped.
#[derive(Debug)]
pub struct Running {
    process: Child,
    stderr: BufReader<ChildStderr>,
    said: String,
}

impl Running {
    /// Starts a command, and drops its standard output.
    pub fn start(command: &mut Command) -> Self {
        let command = command.stdout(Stdio::null()).stderr(Stdio::piped());
        let mut process = command.spawn().expect("the program starts");
        let stderr = BufReader::new(process.stderr.take().expect("standard error is piped"));
        Self { process, stderr, said: String::new() }
    }

    /// Its process ID.
    pub fn id(&self) -> u32 {
        self.process.id()
    }

    /// Waits until its standard error holds these words.
    #[track_caller]
    pub fn wait_for(&mut self, words: &str) {
        while !self.said.contains(words) {
            let read = self.stderr.read_line(&mut self.said).expect("the program prints text");
            assert!(read > 0, "it ended without saying {words:?}:\n{}", self.said);
        }
    }

    /// Waits for its end.
    pub fn finish(mut self) -> Outcome {
        self.stderr.read_to_string(&mut self.said).expect("the program prints text");
        let code = self.process.wait().expect("the program was started").code();
        Outcome { code, stdout: String::new(), stderr: std::mem::take(&mut self.said) }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Either fails only if it has ended already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
