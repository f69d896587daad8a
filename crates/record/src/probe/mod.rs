//! All guessing about an input, so that mappers need do none.

mod guess;
mod listing;
mod sample;

use anyhow::{Result, bail, ensure};
use protocol::report::log;
use protocol::text::excerpt;

pub use listing::Listed;
pub use sample::Sample;

use crate::batch::Batch;
use crate::column::{Column, Kind};
use crate::description::Description;
use crate::field::Escape;
use crate::formats::Paths;
use crate::layout::Layout;
use crate::names::{Escaped, Names};
use crate::reading::{Format, Reading};

/// Larger than any file.
const WHOLE_FILES: u64 = 1 << 60;
/// A command line must carry them.
const MAX_NAME_BYTES: usize = 100 << 10;

pub struct Probed {
    pub layout: Layout,
    /// Whether a result is printed under a header.
    pub shows_header: bool,
    /// What a split must hold for the first of each file to have the header, or no field to be cut.
    pub min_split: Option<u64>,
    /// The number of fields in the header, or else in the first row.
    pub width: Option<usize>,
    pub bytes: u64,
}

/// Settles what `given` leaves open, and checks that the `used` columns exist.
pub fn probe(files: &[Listed], given: &Reading, used: &[Column]) -> Result<Probed> {
    let described = listing::description(files)?
        .filter(|own| given.format.is_none_or(|format| format == own.format));
    let mut flags = match &described {
        Some(description) => description.reading(given),
        None => Reading { format: Some(format(files, given)?), ..given.clone() },
    };
    let samples: Vec<_> =
        files.iter().filter_map(|file| Some((file, file.head.as_deref()?))).collect();
    let first = samples.iter().find(|(_, head)| !head.trim_ascii().is_empty());
    let mut min_split = None;
    if let Some((file, head)) = first.filter(|_| described.is_none()) {
        min_split = guess::table(&file.name, head, &mut flags, used)?;
    }
    for (_, head) in samples.iter().filter(|_| flags.format == Some(Format::Csv)) {
        flags.multiline |= guess::has_quoted_line_break(head, flags.delimiter.unwrap_or(b','))?;
    }
    let name_bytes = flags.columns.as_ref().map_or(0, |names| names.to_string().len());
    ensure!(
        name_bytes <= MAX_NAME_BYTES,
        "the header is longer than the limit of {} KiB; add --no-header",
        MAX_NAME_BYTES >> 10
    );

    let mut layout = Layout::new(&flags, used)?;
    (flags.header, flags.no_header) = (layout.has_header, !layout.has_header);
    if layout.has_header && layout.names.is_none() {
        layout.assume_names(used);
    } else {
        used.iter().try_for_each(|column| layout.bind(column, Kind::Text).map(drop))?;
        flags.conditions.iter().try_for_each(|condition| condition.bind(&mut layout).map(drop))?;
    }
    let mut width = layout.names.as_ref().map(|names| names.0.len());
    if let Some((_, head)) = first {
        let rows = guess::first_rows(head, &flags)?;
        width = width.or(rows.first().map(|(row, _)| row.0.len()));
        let is_all = files
            .iter()
            .all(|file| file.head.as_ref().is_some_and(|head| head.len() as u64 + 3 >= file.bytes));
        match layout.format {
            Format::Jsonl => check_paths(&samples, &flags, used, is_all)?,
            Format::Tsv if !used.is_empty() && given.format.is_none() && described.is_none() => {
                guess::warn_of_csv(&rows)
            }
            _ => {}
        }
    }
    let shows_header = described
        .map_or(layout.has_header && first.is_some(), |description| description.has_header);
    let min_split = if flags.multiline { Some(WHOLE_FILES) } else { min_split };
    layout.flags = flags;
    Ok(Probed {
        layout,
        shows_header,
        min_split,
        width,
        bytes: files.iter().map(|file| file.bytes).sum(),
    })
}

fn format(files: &[Listed], given: &Reading) -> Result<Format> {
    if let Some(format) = given.format.or(given.log_format.as_ref().map(|_| Format::AccessLog)) {
        return Ok(format);
    }
    let Some(first) = files.iter().find(|file| file.bytes > 0).or(files.first()) else {
        return Ok(Format::Tsv);
    };
    let format = Format::of_name(&first.name);
    if let Some(other) =
        files.iter().find(|file| file.bytes > 0 && Format::of_name(&file.name) != format)
    {
        bail!(
            "by their names, {} and {} differ in format; leave one out, or name the format with --format",
            first.name,
            other.name
        );
    }
    Ok(format)
}

/// A path that no sampled row has is most likely mistyped.
fn check_paths(
    samples: &[(&Listed, &[u8])],
    flags: &Reading,
    used: &[Column],
    is_all: bool,
) -> Result<()> {
    let conditions = flags.conditions.iter().map(|condition| &condition.column);
    for column in used.iter().chain(conditions) {
        let (mut layout, mut batch, mut keys) =
            (Layout::new(flags, used)?, Batch::default(), Vec::new());
        let field = layout.bind(column, Kind::Text)?;
        let mut is_found = false;
        for block in samples.iter().map(|(_, head)| guess::clean_lines(head)) {
            layout.parser.parse(&block, &mut batch)?;
            is_found |= batch.rows(&block).any(|row| row.is_set(field.place));
            keys.extend(batch.rows(&block).take(100).flat_map(|row| Paths::top_keys(row.line())));
            if is_found {
                break;
            }
        }
        keys.sort();
        keys.dedup();
        let problem =
            format!("{}; the keys at the top are {}", excerpt(&field.label), Names(keys).listed());
        match is_found || batch.starts.len() < 2 {
            true => {}
            false if is_all => bail!("no row has the column {problem}"),
            false => log(&format!("warning: none of the first rows has the column {problem}")),
        }
    }
    Ok(())
}

impl Probed {
    /// What mappers must be told beyond the user's own flags.
    pub fn flags(&self) -> Vec<String> {
        let Reading { delimiter, header, columns, multiline, log_format, escaped, .. } =
            &self.layout.flags;
        let is_delimited = self.layout.format.is_delimited();
        let flags = [
            Some(format!("--format={}", self.layout.format.name())),
            delimiter.map(|byte| format!("--delimiter={}", char::from(byte)).replace('\t', "tab")),
            is_delimited.then(|| if *header { "--header" } else { "--no-header" }.to_owned()),
            columns.as_ref().map(|names| format!("--columns={names}")),
            multiline.then(|| "--multiline".to_owned()),
            log_format.as_ref().map(|format| format!("--log-format={format}")),
            escaped.as_ref().map(|escaped| format!("--escaped={escaped}")),
        ];
        flags.into_iter().flatten().collect()
    }

    /// Of a result that has the input's rows whole.
    pub fn whole_rows(&self) -> Description {
        Description { has_header: self.shows_header, ..self.layout.whole_rows(self.width) }
    }

    /// Of a result with these columns, each a name and the way it is escaped.
    pub fn columns(&self, mut columns: Vec<(Vec<u8>, Escape)>) -> Description {
        let escaped = Escaped(columns.iter().map(|(_, escape)| *escape == Escape::All).collect());
        for place in 1..columns.len() {
            if columns[..place].iter().any(|(name, _)| *name == columns[place].0) {
                columns[place].0.extend(format!("_{}", place + 1).bytes());
            }
        }
        let has_names = self.layout.names.is_some() || self.layout.format == Format::Jsonl;
        let names = has_names.then(|| Names(columns.into_iter().map(|(name, _)| name).collect()));
        Description { names, has_header: self.shows_header, escaped, ..Description::default() }
    }
}
