//! What a task knows of its table: the format, the names, and which fields are in use.
//!
//! A layout binds the user's columns to fields, and says how rows and fields stand in a result. It
//! reads no input, so a reducer or a plan can have one too.

use anyhow::{Result, anyhow, bail};
use protocol::text::excerpt;

use super::bad_row::format_hint;
use super::column_type::{Escape, Type};
use super::edges::Place;
use super::field::Field;
use super::formats::{Parser, Wanted};
use super::reading::Reading;
use super::rows::Row;
use super::spelling::Spelling;
use crate::table::column::{Column, Kind, Reference};
use crate::table::description::Description;
use crate::table::format::Format;
use crate::table::names::{Escaped, Names};

pub struct Layout {
    pub format: Format,
    /// These come from `--columns`, a log's template, or a header once it has been read.
    pub names: Option<Names>,
    /// Whether each file starts with a row of names.
    pub has_header: bool,
    pub(crate) flags: Reading,
    pub(crate) parser: Parser,
    pub(crate) least_width: LeastWidth,
    /// Whether each row must be cut into all its fields, however few are bound.
    wants_all_fields: bool,
    /// Whether the input is empty, so that `names` holds only those that are in use.
    has_assumed_names: bool,
}

/// The width that a row must have for all columns that are bound. The greatest one holds.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LeastWidth {
    pub fields: usize,
    /// The column that needs so many, for the message about a row that is too short.
    pub label: String,
}

impl Layout {
    /// `used` are the columns that the job uses, besides those of its conditions. If any is given
    /// by name, TSV is taken to have a header.
    pub fn new(flags: &Reading, used: &[Column]) -> Result<Layout> {
        let mut flags = flags.clone();
        let format = flags.table.format();
        let uses_names = flags.named(used).next().is_some();
        let expects_header = flags.table.header || format == Format::Csv || uses_names;
        let has_header = format.is_delimited() && expects_header && !flags.table.no_header;

        let parser = Parser::new(&flags.table)?;
        let names = match &parser {
            Parser::Tsv(_) | Parser::Csv(_) => flags.table.columns.clone(),
            Parser::Json(_) => None,
            Parser::Log(log) => {
                flags.table.types = log.types();
                Some(log.names().clone())
            }
        };
        Ok(Layout {
            format,
            names,
            has_header,
            flags,
            parser,
            least_width: LeastWidth::default(),
            wants_all_fields: false,
            has_assumed_names: false,
        })
    }

    /// Gives an empty input, which has no header, whatever columns are asked for.
    pub(crate) fn assume_names(&mut self, used: &[Column]) {
        if self.names.is_some() {
            return;
        }
        let mut names = Vec::new();
        for name in self.flags.named(used).map(Vec::from) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        if !names.is_empty() {
            self.names = Some(Names(names));
            self.has_assumed_names = true;
        }
    }

    /// Finds a column, and makes each row need it. `kind` is for a column that has no type.
    pub fn bind(&mut self, column: &Column, kind: Kind) -> Result<Field> {
        let label = column.reference.to_string();
        let place = match (&mut self.parser, &column.reference) {
            (Parser::Json(json), Reference::Name { name, is_quoted }) => {
                let path = name.split(|c| c == '.' && !is_quoted);
                Place::At(json.bind(path))
            }
            (Parser::Json(_), _) => {
                bail!("JSON has no column {label}; give a name, or a path such as user.id")
            }
            _ => self.place(column)?,
        };
        self.require(place, &label);
        let own_mark = match (&self.parser, place) {
            (Parser::Log(log), Place::At(index)) => log.missing_mark(index),
            _ => None,
        };
        let spelling = Spelling::new(&self.flags.table, own_mark);
        Ok(Field { typed: self.type_of(column, kind), place, label, spelling })
    }

    fn require(&mut self, place: Place, label: &str) {
        let fields = match place {
            Place::At(index) => index + 1,
            Place::Last => {
                self.want_all_fields();
                1
            }
        };
        let width = LeastWidth { fields, label: label.to_owned() };
        if width > self.least_width {
            self.least_width = width;
        }
    }

    pub(crate) fn want_all_fields(&mut self) {
        self.wants_all_fields = true;
    }

    /// The fields that the parser must cut from each row, for what is bound so far.
    pub(crate) fn wanted(&self) -> Wanted {
        // A row that does not keep its line is put together again from all its fields.
        if self.wants_all_fields || !self.keeps_lines() {
            Wanted::All
        } else {
            Wanted::First(self.least_width.fields)
        }
    }

    /// Where a column stands in a format that has its columns in a fixed order.
    fn place(&self, column: &Column) -> Result<Place> {
        match (&column.reference, &self.names) {
            (Reference::Index(index), _) => {
                self.check_index(*index)?;
                Ok(Place::At(*index))
            }
            (Reference::Last, Some(names)) => Ok(Place::At(names.count() - 1)),
            (Reference::Last, None) => Ok(Place::Last),
            (Reference::Name { name, .. }, Some(names)) => match names.find(name) {
                Ok(index) => Ok(Place::At(index)),
                Err(error) => Err(anyhow!("{error}{}", self.hint_at_lone_name(names))),
            },
            (Reference::Name { name, .. }, None) => bail!(
                "there is no column {}, since the input has no header; use a number",
                excerpt(name)
            ),
        }
    }

    /// A header or a log's template lists all columns, so an index beyond them is a mistake.
    fn check_index(&self, index: usize) -> Result<()> {
        let Some(names) = &self.names else { return Ok(()) };
        let has_read_header = self.has_header && !self.has_assumed_names;
        let lists_all = has_read_header || self.format == Format::AccessLog;
        if !lists_all || index < names.count() {
            return Ok(());
        }
        let number = index + 1;
        let hint = if names.find(&number.to_string()).is_ok() {
            format!("; for the name, write '\"{number}\"'")
        } else {
            self.hint_at_lone_name(names).to_owned()
        };
        bail!("there is no column {number}; the columns are {}{hint}", names.listed())
    }

    /// A header of one name is often a whole line in another format.
    fn hint_at_lone_name(&self, Names(names): &Names) -> &'static str {
        if let [name] = &names[..] { format_hint(self.format, name) } else { "" }
    }

    /// The index of a column, if that is known and the same in all rows.
    fn index_of(&self, column: &Column) -> Option<usize> {
        match self.place(column) {
            Ok(Place::At(index)) => Some(index),
            Ok(Place::Last) | Err(_) => None,
        }
    }

    /// This needs no header, so a reducer can ask too. `kind` is for a column that has no type.
    pub fn type_of(&self, column: &Column, kind: Kind) -> Type {
        let table = &self.flags.table;
        let index = self.index_of(column);
        let own_kind = index.and_then(|index| *table.types.get(index)?);
        let is_escaped = match index {
            Some(index) => table.is_escaped(index),
            None => table.escaped.as_ref().is_some_and(Escaped::at_end),
        };
        Type {
            kind: column.kind.or(own_kind).unwrap_or(kind),
            descending: column.descending,
            escape: self.escape_of(is_escaped),
        }
    }

    /// The types of a key's columns, which are text unless they say otherwise.
    pub fn types_of(&self, columns: &[Column]) -> Vec<Type> {
        columns.iter().map(|column| self.type_of(column, Kind::Text)).collect()
    }

    /// The column's name in a result: the input's own, or else what the user called it.
    pub fn name_of(&self, column: &Column) -> Vec<u8> {
        if let Some(Names(names)) = &self.names
            && let Some(name) = self.index_of(column).and_then(|index| names.get(index))
        {
            return name.clone();
        }
        match column.name() {
            Some(name) => name.into(),
            None => column.reference.to_string().into(),
        }
    }

    /// What the field at this index needs before it can stand in a result.
    pub fn escape(&self, index: usize) -> Escape {
        self.escape_of(self.flags.table.is_escaped(index))
    }

    fn escape_of(&self, is_escaped_in_input: bool) -> Escape {
        match self.format {
            Format::Csv | Format::Jsonl => Escape::All,
            Format::Tsv if is_escaped_in_input => Escape::All,
            Format::Tsv if self.keeps_lines() => Escape::None,
            Format::Tsv | Format::AccessLog => Escape::Tabs,
        }
    }

    /// Whether a whole row stands in a result as the line that it was.
    #[inline]
    pub fn keeps_lines(&self) -> bool {
        match self.format {
            Format::Tsv => self.flags.table.delimiter() == b'\t',
            Format::Csv => false,
            Format::Jsonl | Format::AccessLog => true,
        }
    }

    /// The description of a result that has these rows whole. Without a `width`, the names give it.
    pub fn whole_rows(&self, width: Option<usize>) -> Description {
        let mut parts = Description {
            log_format: self.flags.table.log_format.clone(),
            prints_header: self.has_header,
            ..Description::of_parts()
        };
        let width = width.or(self.names.as_ref().map(Names::count)).unwrap_or(1).max(1);
        if self.format.is_delimited() {
            let is_escaped = |index| self.escape(index) == Escape::All;
            parts.columns = self.names.clone();
            parts.escaped = Some(Escaped((0..width).map(is_escaped).collect()));
        } else {
            parts.format = Some(self.format);
            parts.escaped = Some(Escaped(vec![false; width]));
        }
        parts.types = self.flags.table.types.clone();
        parts.with_spelling_of(&self.flags.table)
    }

    /// The whole row as it stands in a result: its line, or else its fields as TSV.
    #[inline(always)]
    pub fn whole<'a>(&self, row: &Row<'a>, scratch: &'a mut Vec<u8>) -> &'a [u8] {
        if self.keeps_lines() {
            return row.line();
        }
        // Only Tabmill's own parts differ from column to column, and those keep their lines.
        let escape = self.escape(0);
        scratch.clear();
        for field in row.fields() {
            escape.write(field, scratch);
            scratch.push(b'\t');
        }
        &scratch[..scratch.len() - 1]
    }
}
