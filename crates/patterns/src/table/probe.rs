//! Tells a pipeline how to read its input, and what columns its result will have.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use protocol::Output;
use record::probe::{Listed, Probed, probe};
use record::{Column, Columns, Description, Escape, Format, Kind, Reading};

use crate::bloom::parse_rate;
use crate::groupby::Aggregates;
use crate::quantile::Fraction;
use crate::range::Range;

#[derive(clap::Args)]
pub struct Flags {
    /// Plain files to look at [default: stdin]
    files: Vec<PathBuf>,
    /// The listing that a pipeline gives a `let` command
    #[arg(long, value_name = "FILE", conflicts_with = "files")]
    listing: Option<PathBuf>,
    /// Columns that the job reads, but that are not the result's
    #[arg(long, value_name = "COLS")]
    by: Vec<Columns>,
    /// The result has these columns [default: whole rows]
    #[arg(long, value_name = "COLS", visible_alias = "select")]
    key: Option<Columns>,
    /// The result has these aggregates
    #[arg(long, value_name = "LIST")]
    agg: Option<Aggregates>,
    /// The result has a column of this name before all others
    #[arg(long, value_name = "NAME")]
    first: Option<String>,
    /// The result has a column of this name after all others
    #[arg(long, value_name = "NAME")]
    then: Option<String>,
    /// Each part of the result is sorted by its key
    #[arg(long)]
    sorted: bool,
    /// The input is text to be cut into words, and no table
    #[arg(long, value_name = "KIND")]
    tokens: Option<String>,
    #[command(flatten)]
    _checked: Checked,
    #[command(flatten)]
    reading: Reading,
}

/// Flags of the jobs, which are only checked here, so that a mistake is found before they start.
#[derive(clap::Args)]
pub(crate) struct Checked {
    #[arg(long, hide = true, allow_hyphen_values = true)]
    range: Option<Range>,
    #[arg(long, hide = true, allow_hyphen_values = true, value_delimiter = ',')]
    at: Vec<Fraction>,
    #[arg(long, hide = true, allow_hyphen_values = true)]
    tolerance: Option<Fraction>,
    #[arg(long, hide = true, allow_hyphen_values = true, value_parser = parse_rate)]
    error_rate: Option<f64>,
}

/// Prints `name=value` lines, or a bare name where there is no value.
pub fn run(flags: &Flags, output: &mut Output) -> Result<()> {
    let files = match (&flags.listing, &flags.files[..]) {
        _ if flags.tokens.is_some() => Vec::new(),
        (Some(listing), _) => Listed::all(listing)?,
        (None, []) => vec![Listed::read("stdin", io::stdin())?],
        (None, paths) => paths.iter().map(|path| Listed::open(path)).collect::<Result<_>>()?,
    };
    let by = flags.by.iter().flat_map(|columns| &columns.0);
    let aggregated = flags.agg.iter().flat_map(Aggregates::columns);
    let used: Vec<_> = by.chain(Columns::of(&flags.key)).chain(aggregated).cloned().collect();
    let probed = probe(&files, &flags.reading, &used)?;
    write_values(output, "flags", probed.flags())?;
    write_values(output, "bytes", [probed.bytes])?;
    write_settings(output, &[&probed], &describe(flags, &probed)?)
}

/// What the `records` pipeline needs to know of its inputs and its result.
pub(crate) fn write_settings(
    output: &mut Output,
    inputs: &[&Probed],
    result: &Description,
) -> Result<()> {
    write_values(output, "columns", result.lines())?;
    write_values(output, "plain", [!result.has_header && result.order.is_none()])?;
    write_values(output, "min-split", inputs.iter().filter_map(|input| input.min_split).max())?;
    write_values(
        output,
        "if-csv",
        inputs.iter().any(|input| input.layout.format == Format::Csv).then_some(""),
    )
}

pub(crate) fn write_values(
    output: &mut Output,
    name: &str,
    values: impl IntoIterator<Item: std::fmt::Display>,
) -> Result<()> {
    let lines: String = values.into_iter().map(|value| format!("{name}={value}\n")).collect();
    Ok(if lines.is_empty() {
        output.line(name.as_bytes())
    } else {
        output.write_all(lines.as_bytes())
    }?)
}

fn describe(flags: &Flags, probed: &Probed) -> Result<Description> {
    let (layout, key) = (&probed.layout, Columns::of(&flags.key));
    let mut columns: Vec<_> =
        flags.first.iter().map(|name| (name.clone().into_bytes(), Escape::None)).collect();
    columns.extend(
        key.iter()
            .map(|column| (layout.name_of(column), layout.type_of(column, Kind::Text).escape)),
    );
    for aggregate in flags.agg.iter().flat_map(|aggregates| &aggregates.0) {
        columns.push(aggregate.heading(layout)?);
    }
    // Buckets are printed as the times at which they start.
    let in_result = |(place, column)| {
        let typed = layout.type_of(column, Kind::Text);
        let kind = if let Kind::Time(_) = typed.kind { Kind::Time(None) } else { typed.kind };
        Column {
            kind: Some(kind).filter(|&kind| kind != Kind::Text),
            descending: typed.descending,
            ..Column::at(place)
        }
    };
    let order = flags.sorted.then(|| Columns(key.iter().enumerate().map(in_result).collect()));
    if columns.is_empty() && flags.then.is_none() {
        return Ok(Description { order, ..probed.whole_rows() });
    }
    if columns.is_empty() {
        let names = probed.whole_rows().names.map_or(vec![b"row".to_vec()], |names| names.0);
        columns.extend(
            names.into_iter().enumerate().map(|(place, name)| (name, layout.escape(place))),
        );
    }
    columns.extend(flags.then.iter().map(|name| (name.clone().into_bytes(), Escape::None)));
    Ok(Description { order, ..probed.columns(columns) })
}
