//! Model-based testing of whole runs: a random table, format, set of files, pipeline and flags,
//! against an obvious model that shares no code with the product.
//!
//! A case is drawn from its number alone. A failure is shrunk, and shown as a script to paste into
//! bash in an empty folder. Two variables of the environment change what runs:
//!
//! - `TABMILL_MODEL_CASES=1000..5000` runs the cases with those numbers.
//! - `TABMILL_MODEL_BIN=/path/to/target/release` tests the executables in that folder.

mod answer;
mod case;
mod column;
mod evaluate;
mod format;
mod input;
mod query;
mod table;
mod value;

use std::env;
use std::ops::Range;

use bstr::ByteSlice;
use rayon::prelude::*;

use crate::sandbox::Sandbox;
use case::{Case, Expected};

/// Three times through all the turns of pipelines and formats.
const DEFAULT_CASES: Range<u64> = 0..270;

/// Shrinking takes many runs, so further failures are only listed.
const MOST_SHRUNK: usize = 3;

#[test]
fn random_runs_equal_the_model() {
    let run = |number| Some((number, fault(&Case::draw(number))?));
    let failures: Vec<_> = case_numbers().into_par_iter().filter_map(run).collect();

    for (number, fault) in &failures {
        let gist = fault.trim_end().lines().last().unwrap();
        eprintln!("case {number}: {} # {gist}", Case::draw(*number).command());
    }
    for &(number, _) in failures.iter().take(MOST_SHRUNK) {
        let case = shrink(Case::draw(number));
        let fault = fault(&case).unwrap_or("It passed this time, so the fault is a race.".into());
        eprintln!("\ncase {number}, shrunk:\n{}{fault}", case.script());
    }
    assert_eq!(failures.len(), 0, "cases differ from the model");
}

fn case_numbers() -> Range<u64> {
    let Ok(text) = env::var("TABMILL_MODEL_CASES") else { return DEFAULT_CASES };
    let parse = || {
        let (start, end) = text.split_once("..")?;
        Some(start.parse().ok()?..end.parse().ok()?)
    };
    let numbers = parse().filter(|numbers: &Range<u64>| !numbers.is_empty());
    numbers.expect("TABMILL_MODEL_CASES must be a range such as 0..1000")
}

/// Runs a case, and says how it differs from the model if it does.
fn fault(case: &Case) -> Option<String> {
    let sandbox = Sandbox::new();
    let prelude = "PATH=${TABMILL_MODEL_BIN:+$TABMILL_MODEL_BIN:}$PATH";
    sandbox.write("case.sh", format!("{prelude}\n{}", case.script()));
    let output = sandbox.command("timeout").args(["300", "bash", "case.sh"]).output().unwrap();
    let stdout = output.stdout.to_str_lossy();
    let stderr = output.stderr.to_str_lossy();

    let (is_right, wanted) = match case.expected() {
        Some(expected) => {
            let is_right = output.status.success() && is_expected(&stdout, &expected);
            (is_right, format!("{:?}", expected.header + &expected.body))
        }
        None => {
            let is_right = output.status.code() == Some(1) && stdout.is_empty();
            (is_right, "exit status 1 and no rows".into())
        }
    };
    if is_right && !stderr.contains("panicked") {
        return None;
    }
    let mut fault = format!("wanted:  {wanted}\nprinted: {stdout:?}\n{}\n", output.status);
    if is_right || !output.status.success() {
        fault += &stderr;
    }
    Some(fault)
}

fn is_expected(stdout: &str, expected: &Expected) -> bool {
    let Some(body) = stdout.strip_prefix(&expected.header) else { return false };
    if expected.is_ordered {
        body == expected.body
    } else {
        sorted_lines(body) == sorted_lines(&expected.body)
    }
}

fn sorted_lines(text: &str) -> Vec<&str> {
    let mut lines: Vec<_> = text.split_inclusive('\n').collect();
    lines.sort_unstable();
    lines
}

/// Greedy shrinking: moves to the first simpler case that still fails, until there is none.
fn shrink(mut case: Case) -> Case {
    while let Some(simpler) = case.simpler().into_iter().find(|simpler| fault(simpler).is_some()) {
        case = simpler;
    }
    case
}
