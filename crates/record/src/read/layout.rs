//! A table's format and names, with which columns become fields.

use anyhow::{Context, Result, bail, ensure};
use protocol::text::excerpt;

use crate::read::field::{Escape, Field, Type};
use crate::read::formats::{Parser, Paths, Template, Wanted};
use crate::read::reading::Reading;
use crate::read::rows::Row;
use crate::table::column::{Column, Kind, Reference};
use crate::table::description::Description;
use crate::table::format::Format;
use crate::table::names::{Escaped, Names};

pub struct Layout {
    pub format: Format,
    pub names: Option<Names>,
    /// Whether each file starts with a row of names.
    pub has_header: bool,
    pub(crate) flags: Reading,
    pub(crate) parser: Parser,
    /// The fields that a row must have for the columns that are bound, and the last of those.
    pub(crate) needed: (usize, String),
    pub(crate) needs_all: bool,
    /// Whether the input is empty, so that `names` holds only those that are in use.
    has_assumed_names: bool,
}

impl Layout {
    /// `used` are the columns that the job uses, besides those of its conditions.
    pub fn new(flags: &Reading, used: &[Column]) -> Result<Layout> {
        let mut flags = flags.clone();
        let table = &flags.table;
        let format = table.format();
        let is_named = flags.named(used).next().is_some();
        let has_header = format.is_delimited()
            && !table.no_header
            && (table.header || format == Format::Csv || is_named);
        let parser = match format {
            Format::Tsv => Parser::plain(table.delimiter(), table.escaped.clone()),
            Format::Csv => Parser::csv(table.delimiter()),
            Format::Jsonl => Parser::Json(Paths::default()),
            Format::AccessLog => Parser::Log(Template::new(table.log_format.as_deref())?),
        };
        let names = match &parser {
            Parser::Log(template) => Some(template.names.clone()),
            Parser::Json(_) => None,
            _ => table.columns.clone(),
        };
        if let Parser::Log(template) = &parser {
            flags.table.types = template.types();
        }
        Ok(Layout {
            format,
            names,
            has_header,
            flags,
            parser,
            needed: (0, String::new()),
            needs_all: false,
            has_assumed_names: false,
        })
    }

    /// An input that is empty has whatever columns are asked for.
    pub(crate) fn assume_names(&mut self, used: &[Column]) {
        let mut wanted = Vec::new();
        for name in self.flags.named(used).map(Vec::from) {
            wanted.extend((!wanted.contains(&name)).then_some(name));
        }
        self.has_assumed_names = self.names.is_none();
        self.names = self.names.take().or((!wanted.is_empty()).then_some(Names(wanted)));
    }

    /// This needs no header, so a reducer can ask too. `kind` is for a column that has none.
    pub fn type_of(&self, column: &Column, kind: Kind) -> Type {
        let place = self.place(column).ok();
        let own_kind = place.and_then(|place| *self.flags.table.types.get(place)?);
        let kind = column.kind.or(own_kind).unwrap_or(kind);
        Type {
            kind,
            descending: column.descending,
            escape: self.escape(place.unwrap_or(usize::MAX)),
        }
    }

    pub fn types_of(&self, columns: &[Column]) -> Vec<Type> {
        columns.iter().map(|column| self.type_of(column, Kind::Text)).collect()
    }

    pub fn bind(&mut self, column: &Column, kind: Kind) -> Result<Field> {
        let label = column.reference.to_string();
        let place = match (&mut self.parser, &column.reference) {
            (Parser::Json(paths), Reference::Name { name, is_quoted }) => {
                paths.want(name.split(|c| c == '.' && !is_quoted))
            }
            (Parser::Json(_), _) => {
                bail!("JSON has no column {label}; give a name, or a path such as user.id")
            }
            _ => self.place(column)?,
        };
        self.needed = self
            .needed
            .clone()
            .max((if place == usize::MAX { 1 } else { place + 1 }, label.clone()));
        self.needs_all |= place == usize::MAX;
        let has_numeric_null =
            self.flags.table.null.iter().any(|null| null.contains(|c: char| c.is_ascii_digit()));
        let own_null = self.is_log_column(Some(place), "bytes").then_some("-");
        let nulls = self
            .flags
            .table
            .null
            .iter()
            .map(String::as_str)
            .chain(own_null)
            .map(Vec::from)
            .collect();
        let point = if self.flags.table.decimal_comma { b',' } else { b'.' };
        let time_format = self.flags.table.time_format.clone();
        Ok(Field {
            place,
            typed: self.type_of(column, kind),
            label,
            nulls,
            has_numeric_null,
            point,
            time_format,
        })
    }

    /// The fields that the parser must cut for what is bound so far.
    pub(crate) fn wanted(&self) -> Wanted {
        if self.needs_all || !self.keeps_lines() {
            Wanted::All
        } else {
            Wanted::First(self.needed.0)
        }
    }

    /// The column's name in a result.
    pub fn name_of(&self, column: &Column) -> Vec<u8> {
        let own =
            self.place(column).ok().and_then(|place| self.names.as_ref()?.0.get(place).cloned());
        own.unwrap_or_else(|| {
            column.name().map_or_else(|| column.reference.to_string(), str::to_owned).into()
        })
    }

    pub fn escape(&self, place: usize) -> Escape {
        match self.format {
            Format::Csv | Format::Jsonl => Escape::All,
            Format::Tsv if self.flags.table.is_escaped(place) => Escape::All,
            Format::Tsv if self.keeps_lines() => Escape::None,
            _ => Escape::Tabs,
        }
    }

    /// Whether a whole row stands in a result as the line that it was.
    #[inline]
    pub fn keeps_lines(&self) -> bool {
        match self.format {
            Format::Tsv => self.flags.table.delimiter() == b'\t',
            format => format != Format::Csv,
        }
    }

    /// The description of a result that has these rows whole. Without a `width`, the names give it.
    pub fn whole_rows(&self, width: Option<usize>) -> Description {
        let is_delimited = self.format.is_delimited();
        let width = width.or(self.names.as_ref().map(|names| names.0.len())).unwrap_or(1).max(1);
        let is_escaped = |place| is_delimited && self.escape(place) == Escape::All;
        let parts = Description {
            format: Some(if is_delimited { Format::Tsv } else { self.format }),
            log_format: self.flags.table.log_format.clone(),
            columns: if is_delimited { self.names.clone() } else { None },
            prints_header: self.has_header,
            escaped: Some(Escaped((0..width).map(is_escaped).collect())),
            ..Description::of_parts()
        };
        parts.with_spelling_of(&self.flags.table)
    }

    /// The whole row, as it stands in a result.
    #[inline(always)]
    pub fn whole<'a>(&self, row: &Row<'a>, scratch: &'a mut Vec<u8>) -> &'a [u8] {
        if self.keeps_lines() {
            return row.line();
        }
        let escape = self.escape(0);
        scratch.clear();
        for field in row.fields() {
            escape.write(field, scratch);
            scratch.push(b'\t');
        }
        &scratch[..scratch.len() - 1]
    }

    fn place(&self, column: &Column) -> Result<usize> {
        match (&column.reference, &self.names) {
            (Reference::Index(index), Some(names))
                if self.format == Format::AccessLog
                    || self.has_header && !self.has_assumed_names =>
            {
                let (number, hint) = (
                    index + 1,
                    if let [only] = &names.0[..] { self.format_hint(only) } else { "" },
                );
                let hint = names
                    .find(&number.to_string())
                    .map_or(hint.to_owned(), |_| format!("; for the name, write '\"{number}\"'"));
                ensure!(
                    *index < names.0.len(),
                    "there is no column {number}; the columns are {}{hint}",
                    names.listed()
                );
                Ok(*index)
            }
            (Reference::Index(index), _) => Ok(*index),
            (Reference::Last, Some(names)) => Ok(names.0.len() - 1),
            (Reference::Last, None) => Ok(usize::MAX),
            (Reference::Name { name, .. }, names) => {
                let problem = || {
                    format!(
                        "there is no column {}, since the input has no header; use a number",
                        excerpt(name)
                    )
                };
                let names = names.as_ref().with_context(problem)?;
                names.find(name).map_err(|error| match &names.0[..] {
                    [only] => anyhow::anyhow!("{error}{}", self.format_hint(only)),
                    _ => error,
                })
            }
        }
    }

    fn is_log_column(&self, place: Option<usize>, name: &str) -> bool {
        self.format == Format::AccessLog
            && place.is_some()
            && self.names.as_ref().and_then(|names| names.find(name).ok()) == place
    }

    /// The end of a message about a line that came out as a single field.
    pub(crate) fn format_hint(&self, line: &[u8]) -> &'static str {
        let has = |text: &str| bstr::ByteSlice::contains_str(line, text);
        match self.format {
            Format::Jsonl => "",
            _ if line.starts_with(b"{") => "; this looks like JSON, so add --format jsonl",
            Format::AccessLog => "; for a log of another form, add --log-format",
            _ if has("] \"") => "; this looks like an access log, so add --format access-log",
            Format::Tsv if has(",") || has(";") => "; this looks like CSV, so add --format csv",
            _ => "; if something else parts its fields, name it with --delimiter",
        }
    }
}
