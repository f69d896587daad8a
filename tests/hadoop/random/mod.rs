//! Searches for a Streaming job on which `tabmill streaming` and Hadoop disagree.
//!
//! A mismatch is shrunk, and written to `target/tmp/mismatches` as a case for `tests/conformance`.

mod engines;
mod generate;
mod input;
mod job;
mod outcome;

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::thread;

use engines::{Hadoop, run_on_tabmill};
use job::Job;
use outcome::{Outcome, Verdict};

/// Shrinking takes some dozens of jobs, so only the first few mismatches get it.
const MOST_SHRUNK: usize = 5;

/// In these jobs, Hadoop's `-n` calls a range such as `-0.` equal to two others that it tells apart,
/// and a later `-k` breaks the tie. No sort key can give that order.
const MALFORMED_NUMBERS: [u64; 6] = [1638, 2015, 3970, 4424, 4712, 9614];

#[test]
fn random_jobs_give_what_hadoop_gives() {
    let seeds = Mutex::new(seeds());
    let verdicts = Mutex::new(BTreeMap::<Verdict, Vec<u64>>::new());
    let next_seed = || seeds.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                let mut hadoop = Hadoop::start();
                while let Some(seed) = next_seed() {
                    let verdict = judge_seed(&mut hadoop, seed);
                    verdicts.lock().unwrap().entry(verdict).or_default().push(seed);
                }
            });
        }
    });

    let mut mismatches = Vec::new();
    for (verdict, seeds) in verdicts.into_inner().unwrap() {
        println!("{verdict:?}: {}", seeds.len());
        if verdict.is_mismatch() {
            mismatches.extend(seeds);
        }
    }
    mismatches.sort();
    if !mismatches.is_empty() {
        let mut hadoop = Hadoop::start();
        for &seed in mismatches.iter().take(MOST_SHRUNK) {
            println!("seed {seed}: see {}", shrink(&mut hadoop, seed).display());
        }
    }
    assert!(mismatches.is_empty(), "the jobs of these seeds differ: {mismatches:?}");
}

/// `$RANDOM_JOBS`, such as `0..200`.
fn seeds() -> Range<u64> {
    let text = std::env::var("RANDOM_JOBS").unwrap_or("0..200".to_owned());
    let (start, end) = text.split_once("..").expect("RANDOM_JOBS is like 0..200");
    start.parse().unwrap()..end.parse().unwrap()
}

fn judge_seed(hadoop: &mut Hadoop, seed: u64) -> Verdict {
    let job = generate::job(seed);
    if MALFORMED_NUMBERS.contains(&seed) && hadoop.run(&job).has_lines_of(&run_on_tabmill(&job)) {
        return Verdict::OtherOrderOfMalformedNumbers;
    }
    judge(hadoop, &job)
}

fn judge(hadoop: &mut Hadoop, job: &Job) -> Verdict {
    hadoop.run(job).judge(&run_on_tabmill(job))
}

/// Returns the folder of the smallest job that differs in the same way.
fn shrink(hadoop: &mut Hadoop, seed: u64) -> PathBuf {
    let job = generate::job(seed);
    let verdict = judge(hadoop, &job);
    let job = job.shrink(|smaller| judge(hadoop, smaller) == verdict);
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("mismatches/{seed}"));
    write_case(&folder, &job, &hadoop.run(&job));
    folder
}

/// Writes a job and what Hadoop made of it, in the form of `tests/conformance`.
fn write_case(folder: &Path, job: &Job, outcome: &Outcome) {
    let _ = fs::remove_dir_all(folder);
    job.write_input(folder);
    fs::write(folder.join("args"), job.args().join("\n") + "\n").unwrap();
    if outcome.status != 0 {
        return fs::write(folder.join("fails"), "").unwrap();
    }
    fs::create_dir(folder.join("expected")).unwrap();
    for (name, lines) in &outcome.parts {
        let part = job::stored(name, &bstr::concat(lines));
        fs::write(folder.join("expected").join(name), part).unwrap();
    }
    let counters: String = outcome.counters.iter().map(|counter| format!("{counter}\n")).collect();
    fs::write(folder.join("counters"), counters).unwrap();
}
