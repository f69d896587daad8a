//! The part of a plan that is the same for every pattern with two inputs.

use std::path::PathBuf;

use anyhow::{Error, Result};
use record::probe::{Listed, Probed};
use record::{Column, Description, Reading};

use super::readings::Readings;
use super::side::{PerSide, Side};
use crate::shared::plan::{Plan, Printing, Uses};

/// The files of both inputs.
#[derive(clap::Args)]
pub struct Listings {
    /// The listing of the left side that a pipeline gives a `let` command
    #[arg(long, value_name = "FILE")]
    left: PathBuf,
    /// The same of the right side
    #[arg(long, value_name = "FILE")]
    right: PathBuf,
    #[command(flatten)]
    pub printing: Printing,
}

impl Listings {
    /// The path of a side's listing. As a value of a plan, it stands for that side's files.
    pub fn path(&self, side: Side) -> &PathBuf {
        match side {
            Side::Left => &self.left,
            Side::Right => &self.right,
        }
    }

    pub fn files(&self) -> Result<PerSide<Vec<Listed>>> {
        PerSide::try_new(|side| Listed::all(self.path(side)))
    }

    /// Completes the description in `reading`, and checks the side's `key` and its `other` columns.
    pub fn probe(
        &self,
        side: Side,
        reading: &Reading,
        key: &[Column],
        other: &[Column],
    ) -> Result<Probed> {
        let files = Listed::all(self.path(side))?;
        let input = self.printing.probe(&files, reading, &[key, other].concat());
        let input = input.map_err(|error| about_side(error, side))?;
        input.warn_of_matches(key);
        Ok(input)
    }

    /// Both sides as the tasks will read them. A key may have other types there than under the
    /// user's flags alone: only the probe finds that a folder holds a log, whose `time` is a time.
    pub fn readings(sides: &PerSide<Probed>) -> Readings {
        Readings(PerSide::new(|side| sides[side].layout.flags.clone()))
    }

    /// The plan of jobs that read both sides. Its tasks get the `own_flags` too, and use so much of each side.
    pub fn plan(
        &self,
        sides: &PerSide<Probed>,
        own_flags: &[String],
        result: &Description,
        uses: &PerSide<Uses>,
    ) -> Plan {
        let mut flags = own_flags.to_vec();
        for side in Side::BOTH {
            let prefix = format!("--{}-", side.name());
            let arguments = sides[side].description().arguments();
            flags.extend(arguments.iter().map(|argument| argument.replacen("--", &prefix, 1)));
        }
        let mut plan = Plan::default();
        plan.set_flags(flags);
        plan.set_result(result);
        plan.set_printing(&self.printing, "--left-");
        plan.set_splitting(&[&sides.left, &sides.right]);
        plan.set_naming(&[&sides.left, &sides.right]);
        plan.set_forecast(&sides.left);
        for side in Side::BOTH {
            plan.set_all(&format!("{}-uses", side.name()), uses[side].words());
        }
        plan
    }
}

/// Names the side, also in any flag that the message advises, since a bare flag holds for both.
fn about_side(error: Error, side: Side) -> Error {
    const ADVICE: &str = "so add --";
    let name = side.name();
    let message = format!("{error:#}");
    let error = if message.contains(ADVICE) {
        Error::msg(message.replace(ADVICE, &format!("{ADVICE}{name}-")))
    } else {
        error
    };
    error.context(format!("the {name} side"))
}
