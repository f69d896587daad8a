//! What a probe has found, and how a plan derives the description of its result from that.

use crate::read::column_type::{Escape, Type};
use crate::read::layout::Layout;
use crate::table::column::{Column, Columns, Kind};
use crate::table::description::Description;
use crate::table::format::Format;
use crate::table::names::{Escaped, Names};

pub struct Probed {
    pub layout: Layout,
    /// The least size of a split for which a file's first split holds its header, and no split
    /// ends inside a quoted field.
    pub min_split: Option<u64>,
    /// The number of fields in the header, or else in the first row.
    pub width: Option<usize>,
    /// The size of all files together, as text.
    pub bytes: u64,
}

/// One column of what a pattern writes.
#[derive(Clone)]
pub struct ResultColumn {
    pub name: Vec<u8>,
    pub typed: Type,
}

impl ResultColumn {
    /// A column that the pattern works out itself, and whose values never need an escape.
    pub fn computed(name: &str, kind: Kind) -> ResultColumn {
        let typed = Type { kind, descending: false, escape: Escape::None };
        ResultColumn { name: name.into(), typed }
    }

    /// The type that the column has when it is read again. A bucket is printed as its start.
    fn kind_in_result(&self) -> Option<Kind> {
        match self.typed.kind {
            Kind::Text => None,
            Kind::Number => Some(Kind::Number),
            Kind::Time(_) => Some(Kind::Time(None)),
        }
    }

    /// The order of a result that is sorted by these columns, of which the first is at `start`.
    /// With no columns, it is the order of whole lines.
    pub fn order(key: &[ResultColumn], start: usize) -> Columns {
        let in_result = |(place, column): (usize, &ResultColumn)| Column {
            kind: column.kind_in_result(),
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
        ResultColumn { name: self.layout.name_of(column), typed: self.layout.type_of(column, kind) }
    }

    /// The columns of a key as they stand in a result.
    pub fn key(&self, columns: &[Column]) -> Vec<ResultColumn> {
        columns.iter().map(|column| self.column(column, Kind::Text)).collect()
    }

    /// The description of a result that has each row whole, and then one computed column.
    pub fn whole_rows_and(&self, added: ResultColumn) -> Description {
        let rows = self.whole_rows();
        let text = |name: &[u8], escape| {
            let typed = Type { kind: Kind::Text, descending: false, escape };
            ResultColumn { name: name.to_vec(), typed }
        };
        let Some(names) = &rows.columns else {
            // A row without names has any number of fields, so its escapes must hold for all the
            // columns. That does no harm to the computed one, which has nothing to escape.
            let result = self.result(&[text(b"row", Escape::None), added]);
            return Description { escaped: rows.escaped, ..result };
        };
        let named = names.0.iter().enumerate();
        let mut columns: Vec<_> =
            named.map(|(place, name)| text(name, self.layout.escape(place))).collect();
        columns.push(added);
        self.result(&columns)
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
        let has_names = self.layout.names.is_some() || self.layout.format == Format::Jsonl;
        let escaped = columns.iter().map(|column| column.typed.escape == Escape::All);
        Description {
            columns: has_names.then(|| unique_names(columns)),
            types: columns.iter().map(ResultColumn::kind_in_result).collect(),
            escaped: Some(Escaped(escaped.collect())),
            prints_header: self.description().prints_header,
            ..Description::of_parts()
        }
    }

    /// As [`Self::result`], with names even if the input has none. That still prints no header.
    pub fn named_result(&self, columns: &[ResultColumn]) -> Description {
        Description { columns: Some(unique_names(columns)), ..self.result(columns) }
    }

    /// As [`Self::result`], for parts that are each sorted by `key`, which `others` follow.
    pub fn sorted_result(&self, key: &[ResultColumn], others: &[ResultColumn]) -> Description {
        let order = Some(ResultColumn::order(key, 0));
        Description { order, ..self.result(&[key, others].concat()) }
    }
}

/// A name that an earlier column has taken gets the number of its own column, as in `city_3`.
fn unique_names(columns: &[ResultColumn]) -> Names {
    let mut names = Vec::new();
    for (place, column) in columns.iter().enumerate() {
        let mut name = column.name.clone();
        if names.contains(&name) {
            name.extend(format!("_{}", place + 1).bytes());
        }
        names.push(name);
    }
    Names(names)
}
