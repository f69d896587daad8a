//! A folder in which a test writes files and runs shell commands.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use assert_cmd::Command;
use assert_cmd::assert::Assert;
use bstr::{BString, ByteSlice};
use predicates::prelude::*;
use tempfile::TempDir;

pub const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

/// The flag for a run on the plain path, where commands get what Hadoop would give them.
pub const NO_CAPABILITIES: &str = "-D tabmill.capabilities=false";

/// Commands find the executables on `PATH`, the folder in `$HERE` and the repository in `$REPO`.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Sandbox {
        let sandbox = Sandbox(tempfile::tempdir().unwrap());
        fs::create_dir(sandbox.path("")).unwrap();
        fs::create_dir(sandbox.temporary_folder()).unwrap();
        sandbox
    }

    pub fn with(files: &[(&str, &str)]) -> Sandbox {
        let sandbox = Sandbox::new();
        files.iter().for_each(|(name, content)| sandbox.write(name, content));
        sandbox
    }

    /// `job.yaml`, a pipeline of one job over its input that also has these keys, and `in.txt`.
    pub fn with_job(keys: &str, input: &str) -> Sandbox {
        let keys: String = keys.lines().map(|line| format!("    {}\n", line.trim())).collect();
        let head = "params:\n  input: { type: path }\njobs:\n  only:\n    input: $(input)\n";
        Sandbox::with(&[("job.yaml", &format!("{head}{keys}")), ("in.txt", input)])
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("work").join(name)
    }

    fn temporary_folder(&self) -> PathBuf {
        self.0.path().join("tmp")
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn write_script(&self, name: &str, content: &str) {
        self.write(name, content);
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn read(&self, name: &str) -> BString {
        fs::read(self.path(name)).unwrap().into()
    }

    /// The names in a folder, hidden ones too, in order.
    pub fn names(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().display().to_string()).collect();
        names.sort();
        names
    }

    pub fn command(&self, program: &str) -> std::process::Command {
        // The tests on Hadoop take the static executables, as a user's cluster would.
        let built = Path::new(env!("CARGO_BIN_EXE_tabmill")).parent().unwrap();
        let executables =
            std::env::var_os("TESTED_EXECUTABLES").map_or(built.into(), PathBuf::from);
        let path = format!("{}:{}", executables.display(), std::env::var("PATH").unwrap());
        let mut command = std::process::Command::new(program);
        command.current_dir(self.path("")).env("PATH", path).env("LC_ALL", "C");
        command
            .env("TMPDIR", self.temporary_folder())
            .env("HERE", self.path(""))
            .env("REPO", REPOSITORY);
        command
    }

    /// Runs a line of bash, which must not panic or leave a temporary file.
    #[track_caller]
    pub fn run(&self, script: &str) -> Assert {
        let mut command = Command::from_std(self.command("bash"));
        let assert = command
            .args(["-o", "pipefail", "-c", script])
            .timeout(Duration::from_secs(300))
            .assert();
        self.assert_tidy();
        assert.stderr(predicate::function(|text: &[u8]| !text.contains_str("panicked")))
    }

    #[track_caller]
    pub fn assert_tidy(&self) {
        assert_eq!(self.names("../tmp"), [""; 0]);
        assert!(!self.names("").iter().any(|name| name.starts_with(".tabmill")));
    }

    #[track_caller]
    pub fn stdout(&self, script: &str) -> BString {
        self.run(script).success().get_output().stdout.clone().into()
    }

    #[track_caller]
    pub fn prints(&self, script: &str, wanted: impl AsRef<[u8]>) {
        assert_eq!(self.stdout(script), wanted.as_ref().as_bstr(), "{script}");
    }

    /// As [`Self::prints`], and with no warning.
    #[track_caller]
    pub fn prints_calmly(&self, script: &str, wanted: &str) {
        let output = self.run(script).success().get_output().clone();
        assert_eq!(output.stdout.as_bstr(), wanted, "{script}");
        assert!(!output.stderr.contains_str("warning"), "{script}: {}", output.stderr.as_bstr());
    }

    #[track_caller]
    pub fn warns(&self, script: &str, words: &[&str]) {
        let stderr = self.run(script).success().get_output().stderr.to_str_lossy().into_owned();
        let is_it =
            |line: &str| line.contains("warning") && words.iter().all(|word| line.contains(word));
        assert!(stderr.lines().any(is_it), "{script}: no warning with {words:?} in: {stderr}");
    }

    /// Requires this exit status, each of `words` on stderr, and no new `out`. Returns stderr.
    #[track_caller]
    pub fn fails(&self, script: &str, status: i32, words: &[&str]) -> String {
        let had_output = self.path("out").exists();
        let stderr = self.run(script).code(status).get_output().stderr.to_str_lossy().into_owned();
        for word in words {
            assert!(stderr.contains(word), "no {word:?} in: {stderr}");
        }
        assert_eq!(self.path("out").exists(), had_output);
        stderr
    }
}

#[track_caller]
pub fn wait_until(condition: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline, "waited in vain");
        std::thread::sleep(Duration::from_millis(10));
    }
}
