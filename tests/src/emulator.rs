use std::fs::File;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::{Project, root, tool};

/// ministack, empty, on a loopback port of its own. It stops when dropped.
#[derive(Debug)]
pub struct Emulator {
    process: Child,
    endpoint: String,
    scratch: Project,
}

impl Emulator {
    /// Starts one and waits until it listens.
    pub fn start() -> Self {
        let address = TcpListener::bind("127.0.0.1:0")
            .and_then(|listener| listener.local_addr())
            .expect("a free port on loopback");
        let scratch = Project::new();
        let log = File::create(scratch.path("log")).expect("the folder is writable");
        let process = scratch
            .command(tool("python"))
            .arg(root().join("tests/scripts/emulator.py"))
            .arg(address.port().to_string())
            .arg(scratch.path(""))
            .stdin(Stdio::piped())
            .stdout(log.try_clone().expect("a second handle"))
            .stderr(log)
            .spawn()
            .expect("Python starts");
        let mut emulator = Self { process, endpoint: format!("http://{address}"), scratch };
        emulator.wait_for(address);
        emulator
    }

    /// Its URL, for [`Project::endpoint`].
    pub fn endpoint(&self) -> &str {
        &self.endpoint
    }

    /// What it has logged so far.
    pub fn log(&self) -> String {
        self.scratch.read("log")
    }

    fn wait_for(&mut self, address: SocketAddr) {
        let deadline = Instant::now() + Duration::from_secs(180);
        while TcpStream::connect(address).is_err() {
            let running = matches!(self.process.try_wait(), Ok(None));
            assert!(
                running && Instant::now() < deadline,
                "the emulator did not start:\n{}",
                self.log()
            );
            sleep(Duration::from_millis(50));
        }
    }
}

impl Drop for Emulator {
    fn drop(&mut self) {
        // Either fails only if it has ended already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
