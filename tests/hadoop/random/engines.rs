//! Runs a job on Hadoop's local runner, and through `tabmill streaming`.

use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Stdio};

use super::job::Job;
use super::outcome::Outcome;
use crate::LOCAL_RUNNER;
use crate::sandbox::Sandbox;

/// Both engines hand this to their commands. In the C locale a JVM would spoil text beyond ASCII.
const LOCALE: &str = "C.UTF-8";

/// One JVM, which runs one job at a time.
pub struct Hadoop {
    sandbox: Sandbox,
    jvm: Child,
    answers: BufReader<ChildStdout>,
    /// It keeps each job's outcome, so that a second search takes only Tabmill's time.
    recordings: PathBuf,
}

impl Hadoop {
    pub fn start() -> Hadoop {
        let sandbox = Sandbox::new();
        let script = format!(
            r#"{LOCAL_RUNNER}driver=$REPO/tests/hadoop/random
            javac -nowarn -proc:none -cp "$HADOOP_JARS/*" -d ../classes $driver/ManyJobs.java >&2
            exec java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmn256m \
              -Djdk.lang.Process.launchMechanism=VFORK -Djava.io.tmpdir=$TMPDIR \
              -cp "$HERE/../classes:$driver/site:$HADOOP_JARS/*" ManyJobs"#
        );
        let mut command = sandbox.command("bash");
        command.args(["-c", &script]).env("LC_ALL", LOCALE);
        let mut jvm = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(jvm.stdout.take().unwrap());
        let recordings = Path::new(&std::env::var("HADOOP_HOME").unwrap()).join("random-jobs");
        Hadoop { sandbox, jvm, answers, recordings }
    }

    pub fn run(&mut self, job: &Job) -> Outcome {
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(job);
        let recording = self.recordings.join(format!("{hash:016x}"));
        if !recording.exists() {
            self.record(job, &recording);
        }
        Outcome::read(&recording)
    }

    fn record(&mut self, job: &Job, recording: &Path) {
        job.write_input(&self.sandbox.path(""));
        self.sandbox.write("args", job.args().join("\0"));
        writeln!(self.jvm.stdin.as_ref().unwrap()).unwrap();
        let answer = self.answers.read_line(&mut String::new()).unwrap();
        assert!(answer > 0, "the JVM has ended: {}", self.sandbox.read("stderr"));

        // The JVM cannot change its folder, so the files move out of that.
        fs::create_dir_all(&self.recordings).unwrap();
        let holder = tempfile::tempdir_in(&self.recordings).unwrap();
        let mut mv = self.sandbox.command("mv");
        assert!(mv.args(self.sandbox.names("")).arg(holder.path()).status().unwrap().success());
        // Another JVM may have recorded the same job meanwhile.
        let _ = fs::rename(holder.path(), recording);
    }
}

impl Drop for Hadoop {
    /// This closes the JVM's stdin, which ends it.
    fn drop(&mut self) {
        self.jvm.wait().unwrap();
    }
}

pub fn run_on_tabmill(job: &Job) -> Outcome {
    let sandbox = Sandbox::new();
    job.write_input(&sandbox.path(""));
    let mut command = sandbox.command("tabmill");
    let output = command.arg("streaming").args(job.args()).env("LC_ALL", LOCALE).output().unwrap();
    sandbox.write("status", output.status.code().unwrap_or(-1).to_string());
    sandbox.write("stderr", output.stderr);
    Outcome::read(&sandbox.path(""))
}
