//! The part of a plan that is the same for every pattern with two inputs.

use std::path::PathBuf;

use anyhow::{Context, Result};
use record::probe::{Listed, Probed, probe};
use record::{Column, Description, Reading};

use super::readings::Readings;
use super::side::{PerSide, Side};
use crate::shared::plan::Plan;

/// The files of both inputs.
#[derive(clap::Args)]
pub struct Listings {
    /// The listing of the left side that a pipeline gives a `let` command
    #[arg(long, value_name = "FILE")]
    left: PathBuf,
    /// The same of the right side
    #[arg(long, value_name = "FILE")]
    right: PathBuf,
}

pub struct ProbedSide {
    pub table: Probed,
    pub files: Vec<Listed>,
}

impl Listings {
    /// The path of a side's listing. As a value of a plan, it stands for that side's files.
    pub fn path(&self, side: Side) -> &PathBuf {
        match side {
            Side::Left => &self.left,
            Side::Right => &self.right,
        }
    }

    /// Completes the description in `reading`, and checks that the `used` columns exist.
    pub fn probe(&self, side: Side, reading: &Reading, used: &[Column]) -> Result<ProbedSide> {
        let files = Listed::all(self.path(side))?;
        let table =
            probe(&files, reading, used).with_context(|| format!("the {} side", side.name()))?;
        Ok(ProbedSide { table, files })
    }

    /// Both sides as the tasks will read them. A key may have other types there than under the
    /// user's flags alone: only the probe finds that a folder holds a log, whose `time` is a time.
    pub fn readings(sides: &PerSide<ProbedSide>) -> Readings {
        Readings(PerSide::new(|side| Reading::of(sides[side].table.description().clone())))
    }

    /// The plan of jobs that read both sides. Its tasks get the `own_flags` too.
    pub fn plan(sides: &PerSide<ProbedSide>, own_flags: &[String], result: &Description) -> Plan {
        let mut flags = own_flags.to_vec();
        for side in Side::BOTH {
            let prefix = format!("--{}-", side.name());
            let arguments = sides[side].table.description().arguments();
            flags.extend(arguments.iter().map(|argument| argument.replacen("--", &prefix, 1)));
        }
        let mut plan = Plan::default();
        plan.set_flags(flags);
        plan.set_result(result);
        plan.set_splitting(&[&sides.left.table, &sides.right.table]);
        plan
    }
}
