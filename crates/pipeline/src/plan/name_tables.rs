//! The tables `$(param.names)`, from which a task learns what the user calls its file.

use job::Job;
use protocol::text::{full_uri, push_escaped};

use crate::delivery::SmallFile;
use crate::language::{NAMES, file_name};
use crate::staging::Locations;
use crate::values::{Scope, Value};

pub struct NameTable {
    /// The name that is to stand for the file once it is written.
    pub name: String,
    pub file: SmallFile,
}

impl NameTable {
    /// The table of a path parameter, if the job ships it and has only its substitute so far. One
    /// that lists the results of steps could not have been written any earlier.
    pub(super) fn if_lacking(
        param: &str,
        job: &Job,
        scope: &Scope,
        locations: &Locations,
        scheme: &str,
    ) -> Option<NameTable> {
        let name = format!("{param}.{NAMES}");
        if !job.shipped().any(|file| file.source == Scope::substitute(&name)) {
            return None;
        }
        let lines = match scope.get(param)? {
            Value::Paths(inputs) => locations.names(inputs),
            Value::Results(results) => lines_of_results(results, scope, scheme),
            _ => Vec::new(),
        };
        Some(NameTable { file: SmallFile { name: file_name(&name), lines }, name })
    }
}

/// The parts of a result have one line together. It has the URI of their folder, and a slash.
fn lines_of_results(results: &[String], scope: &Scope, scheme: &str) -> Vec<Vec<u8>> {
    let mut lines = Vec::new();
    for name in results {
        if let Some(Value::File(output)) = scope.get(name) {
            let line = lines.push_mut(Vec::new());
            push_escaped(line, full_uri(&format!("{scheme}{}/", output.source)).as_bytes());
            line.push(b'\t');
            line.extend(name.bytes());
        }
    }
    lines.sort();
    lines
}
