//! Keeps users' copies of the first built-in pipelines working.
//!
//! Those copies hand a pattern's own flags to `mr-table probe`, where today's pipelines call the
//! pattern's `plan`. This module takes the flags off, so that the probe need not know them. It is
//! complete: no new flag belongs here.

use anyhow::Result;
use record::probe::probe;

use crate::groupby::Aggregates;
use crate::shared::bloom::parse_rate;
use crate::shared::plan::{Plan, Source};
use crate::shared::range::Range;
use crate::shared::ranks::Fraction;
use crate::table;

#[derive(clap::Args)]
pub struct Flags {
    #[command(flatten)]
    probe: table::probe::Flags,
    /// The result has these aggregates after its key.
    #[arg(long, hide = true)]
    agg: Option<Aggregates>,
    /// The input is text to be cut into words, and no table.
    #[arg(long, hide = true)]
    tokens: Option<String>,

    // These are only parsed, so that a mistake in one is found before a job starts.
    #[arg(long, hide = true, allow_hyphen_values = true)]
    range: Option<Range>,
    #[arg(long, hide = true, allow_hyphen_values = true, value_delimiter = ',')]
    at: Vec<Fraction>,
    #[arg(long, hide = true, allow_hyphen_values = true)]
    tolerance: Option<Fraction>,
    #[arg(long, hide = true, allow_hyphen_values = true, value_parser = parse_rate)]
    error_rate: Option<f64>,
}

pub fn plan(source: &Source, flags: &Flags) -> Result<Plan> {
    if flags.agg.is_none() && flags.tokens.is_none() {
        return table::probe::plan(source, &flags.probe);
    }
    let reading = &flags.probe.reading;
    let mut used = flags.probe.used();
    used.extend(flags.agg.iter().flat_map(Aggregates::columns).cloned());
    let input = match flags.tokens {
        Some(_) => probe(&[], reading, &used)?,
        None => source.probe(reading, &used)?,
    };
    let aggregates = match &flags.agg {
        Some(aggregates) => aggregates.in_result(&input.layout)?,
        None => Vec::new(),
    };
    Ok(Plan::new(&input, &flags.probe.result(&input, &aggregates)))
}
