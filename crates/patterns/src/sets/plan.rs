//! The plan of a set operation: it writes the left side's key, or its whole rows, in order.

use anyhow::{Result, bail, ensure};
use record::Names;
use record::probe::Probed;

use super::flags::PlanFlags;
use crate::shared::plan::{Plan, Uses};
use crate::shared::sides::{Listings, PerSide, Side};

const USE_A_KEY: &str = "name the columns to compare with --key";

pub fn plan(flags: &PlanFlags) -> Result<Plan> {
    let PlanFlags { listings, sets } = flags;
    let sides =
        PerSide::try_new(|side| listings.probe(side, &sets.readings[side], &sets.key(side)?, &[]))?;
    let left = &sides.left;
    let right = &sides.right;

    let columns = sets.key_under(Side::Left, &Listings::readings(&sides))?;
    if columns.is_empty() {
        check_formats(left, right)?;
        if let Some(left_names) = names_of(left)
            && let Some(right_names) = names_of(right)
        {
            check_names(&left_names, &right_names)?;
        }
    }
    let result = left.sorted_result(&left.key(&columns), &[]);
    let uses = PerSide::new(|side| Uses::key_of(&sides[side], &columns));
    Ok(listings.plan(&sides, &[], &result, &uses))
}

/// Refuses to compare rows of fields with lines of JSON or of a log.
fn check_formats(left: &Probed, right: &Probed) -> Result<()> {
    let left_format = left.layout.format;
    let right_format = right.layout.format;
    let are_alike = left.layout.has_fields() == right.layout.has_fields();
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

/// The names in a side's whole rows. Those that are assumed of an empty side do not count.
fn names_of(side: &Probed) -> Option<Names> {
    let has_none = side.layout.format.is_delimited() && side.description().columns.is_none();
    if has_none { None } else { side.whole_rows().columns }
}

/// Refuses names which show that the columns of the sides do not line up.
fn check_names(left: &Names, right: &Names) -> Result<()> {
    let problem = if left.count() != right.count() {
        "different numbers of columns"
    } else if left.is_reordering_of(right) && !left.resembles(right) {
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
