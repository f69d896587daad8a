//! The one reducer of a round of selection.
//!
//! The reducer walks through the pivots in order, and keeps running totals of their counts. The
//! value of rank r is no lower than the first pivot at which r values are possible, and no higher
//! than the first at which r are certain. So it holds just two pivots for each wanted rank.

use std::io::{Read, Write};

use anyhow::{Context, Result, ensure};
use protocol::{Groups, Input, Output, report, task};
use record::{Decimal, Kind, Layout, Type};

use super::counts::{ALL_VALUES, Counts, FOREIGN, ROUNDS_TO_COME};
use super::flags::Flags;
use super::window::Window;
use crate::shared::ranks::{Fraction, write_median};

pub fn reduce(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut groups = Groups::new(input);
    let Some(count) = read_count(&mut groups)? else { return Ok(()) };
    ensure!(count > 0, "column {} has no values, so there is no answer", flags.by);
    ensure!(flags.k.is_none_or(|k| k <= count), "-k is beyond the {count} values that there are");

    let Narrowed { windows, rank_error } = narrow_down(&flags.ranks(count), &mut groups)?;
    let allowed_error = flags.tolerance.as_ref().map_or(Decimal::ZERO, |share| share.of(count));
    if Decimal::from(rank_error) > allowed_error {
        return ask_for_another_round(&windows, output);
    }
    if flags.tolerance.is_some() {
        report_rank_error(rank_error, count);
    }
    write_answer(flags, &windows, output)
}

/// Reads the number of all values from the first lines. `None` if there are no lines at all.
fn read_count(groups: &mut Groups<impl Read>) -> Result<Option<u64>> {
    let Some(mut first) = groups.next_group()? else { return Ok(None) };
    ensure!(
        first.key() == ALL_VALUES,
        "{FOREIGN} through `LC_ALL=C sort`, or the job has more than one reducer"
    );
    Ok(Some(Counts::default().plus_group(&mut first)?.certain))
}

/// What a round has found out.
struct Narrowed {
    /// For each wanted rank, the window that holds its value.
    windows: Vec<Window<Vec<u8>>>,
    /// The high end of a window is at most this many ranks above the wanted one. If this is 0, the
    /// high ends are the exact answers.
    rank_error: u64,
}

/// The search for the window of one rank. Each end is `None` until its pivot has been met.
struct Search {
    rank: u64,
    low: Option<Vec<u8>>,
    high: Option<Vec<u8>>,
}

fn narrow_down(ranks: &[u64], pivots: &mut Groups<impl Read>) -> Result<Narrowed> {
    let mut searches: Vec<_> =
        ranks.iter().map(|&rank| Search { rank, low: None, high: None }).collect();
    let mut totals = Counts::default();
    let mut rank_error = 0;
    while let Some(mut pivot) = pivots.next_group()? {
        let possibly_below = totals.possible;
        totals = totals.plus_group(&mut pivot)?;
        for search in &mut searches {
            if search.high.is_some() || totals.possible < search.rank {
                continue;
            }
            if search.low.is_none() {
                search.low = Some(pivot.key().to_vec());
            }
            if totals.certain >= search.rank {
                search.high = Some(pivot.key().to_vec());
                // The value of rank r has at most r - 1 values below it.
                rank_error = rank_error.max(possibly_below.saturating_sub(search.rank - 1));
            }
        }
    }
    let mut windows = Vec::new();
    for Search { low, high, .. } in searches {
        windows.push(Window { low: low.context(FOREIGN)?, high: high.context(FOREIGN)? });
    }
    Ok(Narrowed { windows, rank_error })
}

/// Writes the windows. A pipeline then repeats the job, but in a pipe the user has to.
fn ask_for_another_round(windows: &[Window<Vec<u8>>], output: &mut Output) -> Result<()> {
    for window in windows {
        window.write(output)?;
    }
    output.flush()?;
    ensure!(
        task::under_engine(),
        "this takes another round: save the output, \
         and run again with --previous FILE for the mappers"
    );
    report::counter(report::STEERING, ROUNDS_TO_COME, 1);
    Ok(())
}

fn report_rank_error(error: u64, count: u64) {
    report::log(&format!("each rank is off by at most {error}, of {count} values"));
    if task::under_engine() {
        report::counter("Selection", "rank-error", error as i64);
    }
}

/// Writes the result, given the window of each of [`Flags::ranks`].
fn write_answer(flags: &Flags, windows: &[Window<Vec<u8>>], output: &mut Output) -> Result<()> {
    let typed = Layout::new(&flags.reading, &[])?.type_of(&flags.ascending_column(), Kind::Number);
    if !flags.at.is_empty() {
        for (Fraction(share), window) in flags.at.iter().zip(windows) {
            output.pair(share.to_string().as_bytes(), &value_of(&window.high, &typed)?)?;
        }
        return Ok(());
    }
    let mut answer = Vec::new();
    match windows {
        [lower, upper] => {
            write_median(&typed, [&lower.high, &upper.high], &mut answer).context(FOREIGN)?
        }
        _ => answer = value_of(&windows[0].high, &typed)?,
    }
    Ok(output.line(&answer)?)
}

/// The value that a key stands for, as it is printed.
fn value_of(key: &[u8], typed: &Type) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    typed.write_key(key, &mut Vec::new(), &mut text).context(FOREIGN)?;
    Ok(text)
}
