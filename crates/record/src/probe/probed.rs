//! What a probe has found, and how a plan derives the description of its result from that.

use anyhow::Result;
use serde_json::Value;

use super::head::Head;
use super::listing::Listed;
use super::sample::{SampledColumn, json_form};
use super::spellings::epoch_format;
use super::{doubts, keys};
use crate::read::bound_columns::BoundColumns;
use crate::read::column_type::{Escape, Type};
use crate::read::layout::Layout;
use crate::table::column::{Column, Columns, Kind};
use crate::table::description::Description;
use crate::table::format::Format;
use crate::table::names::{Escaped, Names};
use crate::table::values::{JsonForm, Run, Values};

pub struct Probed {
    pub layout: Layout,
    /// The least size of a split for which a file's first split holds all down to its header, and
    /// each later one can be read by itself.
    pub min_split: Option<u64>,
    /// Where files that must otherwise be kept whole can be cut, as [words](protocol::starts::word).
    pub starts: Vec<String>,
    /// The number of fields in the header, or else in the first row, with the derived ones.
    pub width: Option<usize>,
    /// The size of all files together, as text.
    pub bytes: u64,
    /// The number of their rows, if they say so themselves.
    pub(super) rows: Option<u64>,
    /// Whether the tasks must be told what the user calls each file.
    pub needs_file_names: bool,
    /// Whether most of those bytes cost far more to read a second time than those of a plain file.
    pub is_costly: bool,
    /// Whether it is the result of earlier steps, whose size is only a guess.
    pub is_coming: bool,
    /// The key by which each part of such a result is sorted, if they are.
    pub order: Option<Columns>,
    /// Whether a result gets names even if the input has none. A plan sets this.
    pub names_all_columns: bool,
    /// Whether every file with rows has a head.
    pub(super) is_seen_whole: bool,
    /// Those of the files that were sampled.
    pub(super) heads: Vec<Head>,
}

/// One column of what a pattern writes.
#[derive(Clone)]
pub struct ResultColumn {
    pub name: Vec<u8>,
    pub typed: Type,
    /// What a later run needs to know to read the column again.
    pub values: Values,
}

impl ResultColumn {
    /// A column that the pattern works out itself, and whose values never need an escape.
    pub fn computed(name: &str, kind: Kind) -> ResultColumn {
        let values = Values::default().rewritten_as(kind);
        ResultColumn { name: name.into(), typed: Type::plain(kind), values }
    }

    /// The order of a result that is sorted by these columns, of which the first is at `start`.
    /// With no columns, it is the order of whole lines.
    pub fn order(key: &[ResultColumn], start: usize) -> Columns {
        let in_result = |(place, column): (usize, &ResultColumn)| Column {
            kind: column.values.rewritten_as(column.typed.kind).kind,
            descending: column.typed.descending,
            ..Column::at(start + place)
        };
        Columns(key.iter().enumerate().map(in_result).collect())
    }
}

impl Probed {
    /// The complete description of the input.
    pub fn description(&self) -> &Description {
        &self.layout.flags.table
    }

    /// A column of the input as it stands in a result. `kind` is for a column that has no type.
    pub fn column(&self, column: &Column, kind: Kind) -> ResultColumn {
        let typed = self.layout.type_of(column, kind);
        let mut values = self.layout.values_of(column).rewritten_as(typed.kind);
        if typed.kind == Kind::Text {
            values.json = json_form(&self.heads, &self.layout, column);
        }
        ResultColumn { name: self.layout.name_of(column), typed, values }
    }

    /// As [`Self::column`], for one that keeps its bytes unless the user has typed it.
    pub fn passed_on(&self, column: &Column) -> ResultColumn {
        let rewritten = self.key_column(column);
        match self.layout.settled(column).kind {
            Some(_) => rewritten,
            None => {
                let values =
                    Values { json: rewritten.values.json, ..self.layout.values_of(column) };
                ResultColumn { values, ..rewritten }
            }
        }
    }

    /// As [`Self::passed_on`], for a column of a [`Selection`](crate::Selection) under `--as-json`.
    pub fn passed_on_as_json(&self, column: &Column) -> ResultColumn {
        let mut passed_on = self.passed_on(column);
        let is_json = matches!(self.layout.format, Format::Json | Format::Jsonl);
        if is_json
            && passed_on.typed.kind == Kind::Text
            && self.layout.derived_index(column).is_none()
        {
            let marks = &mut passed_on.values.notation.null;
            let quoted: Vec<_> =
                marks.iter().map(|mark| Value::from(mark.as_str()).to_string()).collect();
            marks.extend(quoted);
            passed_on.values.json = Some(JsonForm::Exact);
        }
        passed_on
    }

    /// The names of the columns of JSON or logfmt: the keys of the sampled rows, and the derived ones.
    pub fn sampled_keys(&self) -> Vec<Vec<u8>> {
        let mut names = keys::at_top(&self.heads, &self.layout.flags.table);
        let Names(derived) = self.layout.derived.added_names();
        names.retain(|name| !derived.contains(name));
        [names, derived].concat()
    }

    /// Whether most sampled values of a column are evidently times, or else numbers. It is `None` if
    /// they are neither, or if there are none.
    pub fn sampled_kind(&self, column: &Column) -> Option<Kind> {
        let sample = SampledColumn::of_any(&self.heads, &self.layout, column)?;
        let spelling = &sample.field.spelling;
        let is_most = |count: usize| 2 * count > sample.values.len();
        if is_most(sample.iter().filter_map(|value| spelling.evident_time(value)).count()) {
            return Some(Kind::Time(None));
        }
        is_most(sample.iter().filter_map(|value| spelling.number(value)).count())
            .then_some(Kind::Number)
    }

    /// Whether the sampled rows are all that the input has.
    pub fn is_sampled_whole(&self) -> bool {
        !self.is_coming && self.is_seen_whole && self.heads.iter().all(|head| head.is_whole)
    }

    /// Checks one more column that the tasks will read.
    pub fn add_used(&mut self, files: &[Listed], column: &Column) -> Result<()> {
        if let Some(name) = column.name()
            && self.description().column_with_path(name).is_some()
        {
            self.layout.flags.table.add_path(name);
            self.layout.declare_derived();
        }
        self.layout.bind(column, Kind::Text)?;
        if self.layout.format.is_keyed() {
            let own = self.layout.own_among(std::slice::from_ref(column));
            keys::check(files, &self.layout.flags, &own, &[])?;
        }
        Ok(())
    }

    /// Adds the column at this place, which the tasks will be told by its number of the moment.
    pub fn add_to_bound(&self, bound: &mut BoundColumns, place: usize) {
        match &self.layout.names {
            Some(names) => bound.named.extend((place < names.count()).then_some(place)),
            None => bound.numbered = bound.numbered.max(place + 1),
        }
    }

    /// The table's own columns that the tasks read, or whose presence bears on what they do.
    pub fn bound_columns(&self) -> BoundColumns {
        let mut bound = self.layout.bound.clone();
        let names = self.layout.names.as_ref();
        let paths = self.layout.derived.paths().iter().filter_map(|path| path.column.name());
        bound.named.extend(paths.filter_map(|path| self.description().column_with_path(path)));
        for column in self.layout.flags.doubtful_names(&[]) {
            bound
                .named
                .extend(names.zip(column.name()).and_then(|(names, name)| names.find(name).ok()));
        }
        bound
    }

    /// The description for tasks that read only [those](Self::bound_columns). A decoder then need not
    /// print an empty field for each of the others, unless some column is known by its place.
    pub fn description_of_bound(&self) -> Description {
        let table = self.description().clone();
        let BoundColumns { mut named, numbered: 0, needs_all: false } = self.bound_columns() else {
            return table;
        };
        if !table.has_decoder() {
            return table;
        }
        let Some(Names(names)) = &table.columns else { return table };
        if named.is_empty() {
            named.insert(0);
        }
        Description {
            columns: Some(Names(named.iter().map(|&index| names[index].clone()).collect())),
            values: Run::all(named.iter().map(|&index| Run::find(&table.values, Some(index)))),
            decoder: [&table.decoder[..], &["--some-columns".to_owned()]].concat(),
            ..table
        }
    }

    /// The columns of a key as they stand in a result.
    pub fn key(&self, columns: &[Column]) -> Vec<ResultColumn> {
        columns.iter().map(|column| self.key_column(column)).collect()
    }

    /// A bucket in a zone stays a bucket, so that a later run prints it with its offset too.
    fn key_column(&self, column: &Column) -> ResultColumn {
        let mut key = self.column(column, Kind::Text);
        if key.typed.zone.is_some() && matches!(key.typed.kind, Kind::Time(_)) {
            key.values.kind = Some(key.typed.kind);
        }
        key
    }

    /// The description of a result that has some columns, each row whole, and one computed column.
    pub fn whole_rows_between(&self, before: &[ResultColumn], added: ResultColumn) -> Description {
        let rows = self.whole_rows();
        let passed_on = |index| self.passed_on(&Column::at(index));
        let mut columns = before.to_vec();
        if let Some(names) = &rows.columns {
            columns.extend((0..names.count()).map(passed_on));
            columns.push(added);
            return self.result(&columns);
        }
        if !self.layout.has_fields() {
            columns.extend([ResultColumn::computed("row", Kind::Text), added]);
            return self.result(&columns);
        }

        // A row without names has any number of fields, so what holds for its last must hold for
        // all later columns. That does no harm to the computed one, which has nothing to escape.
        columns.extend((0..self.width.unwrap_or(1)).map(passed_on));
        Description { columns: None, ..self.result(&columns) }
    }

    /// [`Probed::order`], unless a derived column has taken the place of one that it names.
    pub fn order_of_own_columns(&self) -> Option<&Columns> {
        let is_own = |column| self.layout.derived_index(column).is_none();
        self.order.as_ref().filter(|order| order.0.iter().all(is_own))
    }

    /// The order of whole rows that are sorted by these columns. It is `None` unless each of them
    /// can be read again from such a row's fields, and is then sure to give the same key.
    pub fn order_of_whole_rows(&self, columns: &[Column]) -> Option<Columns> {
        let layout = &self.layout;
        if !matches!(layout.format, Format::Tsv | Format::Csv) {
            return None;
        }

        let in_result = |column: &Column| {
            let place = match layout.derived_index(column) {
                None => layout.index_of(column)?,
                derived => {
                    (0..self.width?).find(|&at| layout.derived_index(&Column::at(at)) == derived)?
                }
            };
            let Type { kind, descending, escape, .. } = layout.type_of(column, Kind::Text);
            (escape != Escape::Tabs).then(|| Column {
                kind: Some(kind),
                descending,
                ..Column::at(place)
            })
        };
        columns.iter().map(in_result).collect::<Option<_>>().map(Columns)
    }

    /// The description of a result that has the input's rows whole.
    pub fn whole_rows(&self) -> Description {
        let prints_header = self.description().prints_header;
        Description { prints_header, ..self.layout.whole_rows(self.width) }
    }

    /// The description of a result with these columns. With none, it has the input's rows whole.
    pub fn result(&self, columns: &[ResultColumn]) -> Description {
        if columns.is_empty() {
            return self.whole_rows();
        }
        let has_names =
            self.layout.names.is_some() || self.layout.format.is_keyed() || self.names_all_columns;
        let escaped = columns.iter().map(|column| column.typed.escape == Escape::All);
        Description {
            columns: has_names.then(|| distinct_names(columns)),
            values: Run::all(columns.iter().map(|column| column.values.clone())),
            decoded: self.description().gives_utf8(),
            escaped: Some(Escaped(escaped.collect())),
            prints_header: self.description().prints_header,
            ..Description::of_parts()
        }
    }

    /// As [`Self::result`], with names even if the input has none. That still prints no header.
    pub fn named_result(&self, columns: &[ResultColumn]) -> Description {
        Description { columns: Some(distinct_names(columns)), ..self.result(columns) }
    }

    /// As [`Self::result`], for parts that are each sorted by `key`, which `others` follow.
    pub fn sorted_result(&self, key: &[ResultColumn], others: &[ResultColumn]) -> Description {
        let order = Some(ResultColumn::order(key, 0));
        Description { order, ..self.result(&[key, others].concat()) }
    }
}

/// The warnings that depend on what a pattern does with its columns.
impl Probed {
    /// For columns by which the rows are put in order.
    pub fn warn_of_order(&self, columns: &[Column]) {
        doubts::about_order(&self.heads, &self.layout, columns);
    }

    /// For a column whose numbers are taken as seconds.
    pub fn warn_of_seconds(&self, column: &Column) {
        let Some(sample) = SampledColumn::of_any(&self.heads, &self.layout, column) else { return };
        if let Some(format) =
            epoch_format(&Vec::from_iter(sample.iter())).filter(|&format| format != "epoch")
        {
            let label = &sample.field.label;
            self.layout.flags.warn(&format!(
                "the numbers of {label} count as seconds, but they look like finer times since 1970; \
                 if so, write {label}:time and add --time-format {format}"
            ));
        }
    }

    /// For a key whose equal values are gathered.
    pub fn warn_of_groups(&self, key: &[Column]) {
        doubts::about_groups(&self.heads, &self.layout.flags, &self.layout.own_among(key));
    }

    /// For the two columns with the nodes of a graph. `given` is what the user has said of the table.
    pub fn warn_of_edges(&self, given: &Description, ends: &[Column]) {
        doubts::about_edges(&self.heads, &self.layout.flags, given, ends);
        self.warn_of_matches(ends);
    }

    /// For a key that is matched with that of another table.
    pub fn warn_of_matches(&self, key: &[Column]) {
        doubts::about_matches(&self.heads, &self.layout.flags, &self.layout.own_among(key));
    }

    /// For any input. `is_converted` says that the result is printed in another format than TSV.
    pub fn warn_of_escapes(&self, is_converted: bool) {
        doubts::about_escapes(&self.heads, &self.layout.flags, is_converted);
    }
}

fn distinct_names(columns: &[ResultColumn]) -> Names {
    Names(columns.iter().map(|column| column.name.clone()).collect()).distinct()
}
