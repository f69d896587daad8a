//! The combiner and the one reducer, which hold two pivots for each wanted rank.

use std::io::{Read, Write};

use anyhow::{Context, Result, ensure};
use protocol::text::excerpt;
use protocol::{Group, Groups, Input, Output, report, split_key, task};
use record::{Decimal, Kind, Layout, Type, key, parse_count};

use super::{Flags, Fraction, WINDOW};

const FOREIGN: &str = "the input is not from `mr-quantile map` with the same flags";

pub fn combine(input: &mut Input, output: &mut Output) -> Result<()> {
    let mut groups = Groups::new(input);
    while let Some(mut group) = groups.next_group()? {
        let (certain, possible) = totals(&mut group, (0, 0))?;
        output.write_all(group.key())?;
        writeln!(output, "\t{certain}\t{possible}")?;
    }
    Ok(())
}

/// The pivots between which the value of one rank lies.
#[derive(Default)]
struct Target {
    rank: u64,
    low: Option<Vec<u8>>,
    high: Option<Vec<u8>>,
    /// By how many ranks `high` may be too high.
    error: u64,
}

pub fn select(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut groups = Groups::new(input);
    let Some(mut first) = groups.next_group()? else { return Ok(()) };
    ensure!(
        first.key().is_empty(),
        "{FOREIGN} through `LC_ALL=C sort`, or the job has more than one reducer"
    );
    let (count, _) = totals(&mut first, (0, 0))?;
    ensure!(count > 0, "column {} has no values, so there is no answer", flags.by);
    ensure!(flags.k <= Some(count), "-k is beyond the {count} values that there are");
    let mut targets: Vec<_> =
        flags.ranks(count).into_iter().map(|rank| Target { rank, ..Target::default() }).collect();
    let mut so_far = (0, 0);
    while let Some(mut group) = groups.next_group()? {
        let possible_before = so_far.1;
        so_far = totals(&mut group, so_far)?;
        for target in
            targets.iter_mut().filter(|target| target.high.is_none() && so_far.1 >= target.rank)
        {
            target.low.get_or_insert_with(|| group.key().to_vec());
            target.high = (so_far.0 >= target.rank).then(|| group.key().to_vec());
            target.error = possible_before.saturating_sub(target.rank - 1);
        }
    }
    let windows: Option<Vec<_>> =
        targets.iter().map(|target| target.low.as_deref().zip(target.high.as_deref())).collect();
    let (windows, error) =
        (windows.context(FOREIGN)?, targets.iter().map(|target| target.error).max().unwrap_or(0));
    let allowed =
        flags.tolerance.as_ref().map_or(Decimal::ZERO, |Fraction(share)| share * &count.into());
    if Decimal::from(error) > allowed {
        return ask_for_another_round(&windows, output);
    }
    if flags.tolerance.is_some() {
        report::log(&format!("each rank is off by at most {error}, of {count} values"));
        if task::under_engine() {
            report::counter("Selection", "rank-error", error as i64);
        }
    }
    let typed = Layout::new(&flags.reading, &[])?.type_of(&flags.column(), Kind::Number);
    write_answer(flags, &typed, &windows.iter().map(|&(_, high)| high).collect::<Vec<_>>(), output)
}

fn ask_for_another_round(windows: &[(&[u8], &[u8])], output: &mut Output) -> Result<()> {
    for (low, high) in windows {
        output.write_all(WINDOW)?;
        output.pair(low, high)?;
    }
    output.flush()?;
    ensure!(
        task::under_engine(),
        "this takes another round: save the output, and run again with --previous FILE for the mappers"
    );
    report::counter(report::STEERING, "rounds-to-come", 1);
    Ok(())
}

fn write_answer(flags: &Flags, typed: &Type, keys: &[&[u8]], output: &mut Output) -> Result<()> {
    let (mut line, mut scratch) = (Vec::new(), Vec::new());
    let number = |key| key::read_number(key, false).context(FOREIGN);
    // Two texts have no mean, so the lower one is their median.
    if let ([lower, upper], [], false) = (keys, &flags.at[..], typed.kind == Kind::Text) {
        let mut sum = number(lower)?;
        sum += &number(upper)?;
        typed.write_value(&(&sum * &Decimal::new(5, 1)), &mut line);
        return Ok(output.line(&line)?);
    }
    for (index, key) in keys.iter().enumerate().take(flags.at.len().max(1)) {
        line.clear();
        flags.at.get(index).map(|Fraction(share)| write!(line, "{share}\t")).transpose()?;
        typed.write_key(key, &mut scratch, &mut line).context(FOREIGN)?;
        output.line(&line)?;
    }
    Ok(())
}

fn totals(
    group: &mut Group<impl Read>,
    (mut certain, mut possible): (u64, u64),
) -> Result<(u64, u64)> {
    while let Some(value) = group.next_value()? {
        let (first, second) = split_key(value);
        let add =
            |total: u64, text| total.checked_add(parse_count(text)?).filter(|&sum| sum < u64::MAX);
        (certain, possible) = add(certain, first)
            .zip(add(possible, second))
            .with_context(|| format!("{}: {FOREIGN}", excerpt(value)))?;
    }
    Ok((certain, possible))
}
