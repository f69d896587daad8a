//! The flag `--buckets`, and how it must agree with the job.

use anyhow::{Result, ensure};
use protocol::task;

#[derive(clap::Args)]
pub struct Buckets {
    /// The number of buckets [default: the job's reducers, or 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    buckets: Option<u32>,
}

impl Buckets {
    pub fn count(&self) -> u32 {
        self.buckets.or_else(reducers).unwrap_or(1)
    }

    /// Fails unless labels for `count` buckets suit both the job and the flag. Labels for any other
    /// number than that of the reducers would send rows to the wrong ones.
    pub fn check(&self, count: u32) -> Result<()> {
        if let Some(reducers) = reducers() {
            ensure!(
                reducers == count,
                "there are {count} buckets, but the job has {reducers} reducers; make them equal"
            );
        }
        ensure!(
            self.buckets.is_none_or(|given| given == count),
            "the cuts are for {count} buckets, not for as many as --buckets says"
        );
        Ok(())
    }
}

/// The number of reducers, if this is a task of a job that has any.
fn reducers() -> Option<u32> {
    task::reducers().map(|count| count as u32).filter(|&count| count > 0)
}
