//! `tabmill shim`, through the scripts that users would run under it.

mod calls;
mod files;
mod guards;
mod jobs;
mod wrapper;

use crate::sandbox::Sandbox;

/// A command that runs `script` under the shim, as the user ann. The root is `hdfs`.
fn shimmed(sandbox: &Sandbox, script: &str) -> String {
    sandbox.write("../script.sh", script);
    "USER=ann tabmill shim -- bash -o pipefail ../script.sh".to_owned()
}

#[track_caller]
fn prints(sandbox: &Sandbox, script: &str, wanted: &str) {
    sandbox.prints(&shimmed(sandbox, script), wanted);
}

#[track_caller]
fn fails(sandbox: &Sandbox, script: &str, status: i32, words: &[&str]) -> String {
    sandbox.fails(&shimmed(sandbox, script), status, words)
}
