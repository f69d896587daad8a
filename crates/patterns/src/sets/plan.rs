//! The plan of a set operation: it writes the left side's key, or its whole rows, in order.

use anyhow::{Result, bail, ensure};
use clap::{Args, Command, FromArgMatches};
use record::Names;
use record::probe::Probed;

use super::flags::PlanFlags;
use crate::shared::plan::Plan;
use crate::shared::sides::{Listings, PerSide, ProbedSide, Readings, Side};

const USE_A_KEY: &str = "name the columns to compare with --key";

pub fn plan(flags: &PlanFlags) -> Result<Plan> {
    let PlanFlags { listings, sets } = flags;
    let sides =
        PerSide::try_new(|side| listings.probe(side, &sets.readings[side], &sets.key(side)?))?;
    let left = &sides.left.table;
    let right = &sides.right.table;

    let columns = sets.key_under(Side::Left, &readings_of_tasks(&sides)?)?;
    if columns.is_empty() {
        check_formats(left, right)?;
        if let Some(left_names) = &left.description().columns
            && let Some(right_names) = &right.description().columns
        {
            check_names(left_names, right_names)?;
        }
    }
    let result = left.sorted_result(&left.key(&columns), &[]);
    Ok(Listings::plan(&sides, &[], &result))
}

/// Both sides as the tasks will be told to read them. A key may have other types there than under
/// the user's flags alone: only the probe finds that a folder holds a log, whose `time` is a time.
fn readings_of_tasks(sides: &PerSide<ProbedSide>) -> Result<Readings> {
    let mut words = Vec::new();
    for side in Side::BOTH {
        let prefix = format!("--{}-", side.name());
        for argument in sides[side].table.description().arguments() {
            words.push(argument.replacen("--", &prefix, 1));
        }
    }
    let command = Readings::augment_args(Command::new("sides").no_binary_name(true));
    Ok(Readings::from_arg_matches(&command.try_get_matches_from(words)?)?)
}

/// Refuses to compare rows of fields with lines of JSON or of a log.
fn check_formats(left: &Probed, right: &Probed) -> Result<()> {
    let left_format = left.layout.format;
    let right_format = right.layout.format;
    let are_alike = left_format.is_delimited() == right_format.is_delimited();
    ensure!(
        are_alike || is_empty(left) || is_empty(right),
        "whole rows cannot be compared, since the left side is {} and the right is {}; \
         {USE_A_KEY}, or correct a format with --left-format or --right-format",
        left_format.name(),
        right_format.name()
    );
    Ok(())
}

/// Whether a side has no rows, so that its format is a mere default.
fn is_empty(side: &Probed) -> bool {
    side.bytes == 0 || (side.layout.format.is_delimited() && side.width.is_none())
}

/// Refuses names which show that the columns of the sides do not line up.
fn check_names(left: &Names, right: &Names) -> Result<()> {
    let problem = if left.count() != right.count() {
        "different numbers of columns"
    } else if left.is_reordering_of(right) && !agree_in_each_place(left, right) {
        "their columns in different orders"
    } else {
        return Ok(());
    };
    bail!(
        "whole rows cannot be compared, since the sides have {problem}: {} on the left, and {} on \
         the right; {USE_A_KEY}",
        left.listed(),
        right.listed()
    )
}

/// Names are compared as lists of one, so that letter case and outer spaces do not count.
fn agree_in_each_place(left: &Names, right: &Names) -> bool {
    let alone = |name: &Vec<u8>| Names(vec![name.clone()]);
    left.0.iter().zip(&right.0).all(|(left, right)| alone(left).is_reordering_of(&alone(right)))
}
