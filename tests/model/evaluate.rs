//! The model itself: each pipeline as the obvious loop over rows in memory.

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeSet;

use super::answer::{Answer, Field, Order, tsv_line};
use super::column::{Column, Type};
use super::format::Format;
use super::input::Input;
use super::query::{Aggregate, Query, share};
use super::table::{Record, Table};
use super::value::{Value, mean};

/// What a query should do.
pub enum Outcome {
    Table(Answer),
    /// Whole rows of JSON or of a log, which TSV prints as their original lines.
    Lines {
        lines: Answer,
        in_columns: Answer,
    },
    /// It asks for a rank that no value has.
    Refusal,
}

/// Where the rows with a missing key go, in either direction.
#[derive(Clone, Copy)]
enum Missing {
    First,
    Last,
}

pub fn evaluate(query: &Query, inputs: &[Input]) -> Outcome {
    let table = &inputs[0].table;
    let mut records = inputs[0].records();
    match query {
        Query::Filter { select } if select.is_empty() => whole_rows(table, &records, Order::Total),
        Query::Filter { select } => {
            let rows = records.iter().map(|record| selected(table, select, record)).collect();
            Outcome::Table(answer(table, names_of(table, select), rows, Order::Total))
        }
        Query::Distinct { key } if key.is_empty() => {
            sort_by_bytes(table, &mut records);
            records.dedup_by_key(|record| whole_row(table, record));
            whole_rows(table, &records, Order::Merged)
        }
        Query::Distinct { key } => Outcome::Table(group_by(table, records, key, &[])),
        Query::GroupBy { key, aggregates } => {
            Outcome::Table(group_by(table, records, key, aggregates))
        }
        Query::Sort { by, .. } => {
            sort_by_bytes(table, &mut records);
            records.sort_by(|a, b| compare(by, a, b, Missing::Last));
            whole_rows(table, &records, Order::Total)
        }
        Query::TopK { by, k, smallest } => {
            let mut by = by.clone();
            by.is_descending = !smallest;
            records.retain(|record| by.read(record).is_some());
            sort_by_bytes(table, &mut records);
            records.sort_by(|a, b| compare(std::slice::from_ref(&by), a, b, Missing::Last));
            records.truncate(*k);
            whole_rows(table, &records, Order::Total)
        }
        Query::Kth { by, k, smallest } => {
            let mut values = sorted_values(by, &records);
            if !smallest {
                values.reverse();
            }
            one_value(table, by, values.get(k - 1).cloned())
        }
        Query::Median { by } => one_value(table, by, median(&sorted_values(by, &records))),
        Query::Quantile { by, percents } => quantiles(table, &records, by, percents),
        Query::Frequent { key, k, .. } => Outcome::Table(frequent(table, records, key, *k)),
        Query::Join { left, right, join_type } => {
            let left = Side { input: &inputs[0], key: left };
            let right = Side { input: &inputs[1], key: right };
            join(&left, &right, join_type)
        }
    }
}

fn answer(table: &Table, names: Vec<String>, rows: Vec<Vec<Field>>, order: Order) -> Answer {
    let names = if table.format.has_names() { Some(names) } else { None };
    Answer { names, has_header: table.format.has_header(), rows, order }
}

fn all_names(table: &Table) -> Vec<String> {
    table.names.iter().map(|name| name.to_string()).collect()
}

fn names_of(table: &Table, columns: &[Column]) -> Vec<String> {
    columns.iter().map(|column| table.names[column.index].into()).collect()
}

fn text_field(table: &Table, text: &str) -> Field {
    if table.format.is_escaped_in_results() { Field::escaped(text) } else { Field::plain(text) }
}

fn value_field(table: &Table, value: Option<&Value>) -> Field {
    text_field(table, &value.map(Value::canonical).unwrap_or_default())
}

fn all_fields(table: &Table, record: &Record) -> Vec<Field> {
    record.cells.iter().map(|cell| text_field(table, &cell.text)).collect()
}

fn whole_row(table: &Table, record: &Record) -> Vec<Field> {
    if table.format.is_delimited() {
        all_fields(table, record)
    } else {
        vec![Field::plain(&record.line)]
    }
}

fn whole_rows(table: &Table, records: &[Record], order: Order) -> Outcome {
    let rows = records.iter().map(|record| all_fields(table, record)).collect();
    let in_columns = answer(table, all_names(table), rows, order);
    if table.format.is_delimited() {
        return Outcome::Table(in_columns);
    }
    let rows = records.iter().map(|record| whole_row(table, record)).collect();
    Outcome::Lines { lines: answer(table, Vec::new(), rows, order), in_columns }
}

/// A selected column keeps its text, unless it is read as a number or a time.
fn selected(table: &Table, columns: &[Column], record: &Record) -> Vec<Field> {
    let field = |column: &Column| match column.read_as {
        Type::Text => text_field(table, &record.cells[column.index].text),
        _ => value_field(table, column.read(record).as_ref()),
    };
    columns.iter().map(field).collect()
}

fn key_fields(table: &Table, key: &[Column], record: &Record) -> Vec<Field> {
    key.iter().map(|column| value_field(table, column.read(record).as_ref())).collect()
}

/// Ties go to the row whose bytes sort first, so this comes before a stable sort by any key.
fn sort_by_bytes(table: &Table, records: &mut [Record]) {
    records.sort_by_cached_key(|record| tsv_line(&whole_row(table, record)));
}

fn compare(key: &[Column], a: &Record, b: &Record, missing: Missing) -> Ordering {
    let in_column = |column: &Column| match (column.read(a), column.read(b), missing) {
        (Some(a), Some(b), _) if column.is_descending => b.cmp(&a),
        (Some(a), Some(b), _) => a.cmp(&b),
        (a, b, Missing::First) => a.is_some().cmp(&b.is_some()),
        (a, b, Missing::Last) => a.is_none().cmp(&b.is_none()),
    };
    key.iter().map(in_column).fold(Ordering::Equal, Ordering::then)
}

fn group_by(
    table: &Table,
    mut records: Vec<Record>,
    key: &[Column],
    aggregates: &[Aggregate],
) -> Answer {
    records.sort_by(|a, b| compare(key, a, b, Missing::First));
    let groups: Vec<&[Record]> = if key.is_empty() {
        vec![&records]
    } else {
        records.chunk_by(|a, b| compare(key, a, b, Missing::First).is_eq()).collect()
    };

    let mut rows = Vec::new();
    for group in groups {
        let mut row = group.first().map(|first| key_fields(table, key, first)).unwrap_or_default();
        row.extend(aggregates.iter().map(|each| aggregate(table, each, group)));
        rows.push(row);
    }
    let mut names = names_of(table, key);
    for Aggregate { function, column } in aggregates {
        let function = function.replace('-', "_");
        names.push(match column {
            Some(column) => format!("{function}_{}", table.names[column.index]),
            None => function,
        });
    }
    answer(table, names, rows, Order::Merged)
}

fn aggregate(table: &Table, aggregate: &Aggregate, group: &[Record]) -> Field {
    let Some(column) = &aggregate.column else { return Field::plain(group.len()) };
    let values = sorted_values(column, group);
    let sum = || values.iter().map(Value::units).sum();
    match aggregate.function {
        "count" => Field::plain(values.len()),
        "count-distinct" => Field::plain(BTreeSet::from_iter(&values).len()),
        _ if values.is_empty() => Field::default(),
        "min" => value_field(table, values.first()),
        "max" => value_field(table, values.last()),
        "sum" => Field::plain(Value::Number(sum()).canonical()),
        "avg" => Field::plain(mean(sum(), values.len())),
        function => panic!("the model does not know {function}"),
    }
}

fn sorted_values(column: &Column, records: &[Record]) -> Vec<Value> {
    let mut values: Vec<_> = records.iter().filter_map(|record| column.read(record)).collect();
    values.sort();
    values
}

fn one_value(table: &Table, column: &Column, value: Option<Value>) -> Outcome {
    let Some(value) = value else { return Outcome::Refusal };
    let names = vec![table.names[column.index].into()];
    Outcome::Table(answer(table, names, vec![vec![value_field(table, Some(&value))]], Order::Total))
}

fn median(values: &[Value]) -> Option<Value> {
    let upper = values.get(values.len() / 2)?;
    let lower = &values[(values.len() - 1) / 2];
    Some(match (lower, upper) {
        (Value::Number(a), Value::Number(b)) => Value::Number((a + b) / 2),
        (Value::Time(a), Value::Time(b)) => Value::Time((a + b) / 2),
        _ => lower.clone(),
    })
}

fn quantiles(table: &Table, records: &[Record], by: &Column, percents: &[usize]) -> Outcome {
    let values = sorted_values(by, records);
    if values.is_empty() {
        return Outcome::Refusal;
    }
    let mut rows = Vec::new();
    for &percent in percents {
        let rank = (percent * values.len()).div_ceil(100).max(1);
        rows.push(vec![Field::plain(share(percent)), value_field(table, Some(&values[rank - 1]))]);
    }
    let names = vec!["q".into(), table.names[by.index].into()];
    Outcome::Table(answer(table, names, rows, Order::Total))
}

fn frequent(table: &Table, mut records: Vec<Record>, key: &[Column], k: usize) -> Answer {
    sort_by_bytes(table, &mut records);
    records.sort_by(|a, b| compare(key, a, b, Missing::First));
    let fields = |record: &Record| match key {
        [] => whole_row(table, record),
        _ => key_fields(table, key, record),
    };
    let keys: Vec<_> = records.iter().map(fields).collect();
    let mut groups: Vec<_> = keys.chunk_by(|a, b| a == b).collect();
    groups.sort_by_key(|group| Reverse(group.len()));
    groups.truncate(k);

    let row = |group: &[Vec<Field>]| [group[0].clone(), vec![Field::plain(group.len())]].concat();
    let mut names = match key {
        [] if table.format.is_delimited() => all_names(table),
        [] => vec!["row".into()],
        _ => names_of(table, key),
    };
    names.push("count".into());
    answer(table, names, groups.into_iter().map(row).collect(), Order::Total)
}

/// One side of a join.
struct Side<'a> {
    input: &'a Input,
    key: &'a [Column],
}

impl Side<'_> {
    /// `None` if a value is missing, since such a key matches nothing.
    fn key_of(&self, record: &Record) -> Option<Vec<Value>> {
        self.key.iter().map(|column| column.read(record)).collect()
    }

    /// The names of this side's fields in the result. `side` is `left` or `right`.
    fn names(&self, side: &str) -> Vec<String> {
        let table = &self.input.table;
        match table.format {
            Format::Jsonl | Format::AccessLog => vec![side.into()],
            format if format.has_header() => all_names(table),
            // With neither a header nor a row, nothing tells how wide the side is.
            _ if table.records().is_empty() => vec![format!("{side}_1")],
            _ => (1..=table.names.len()).map(|number| format!("{side}_{number}")).collect(),
        }
    }
}

/// A nested loop.
fn join(left: &Side, right: &Side, join_type: &str) -> Outcome {
    let left_table = &left.input.table;
    let right_table = &right.input.table;
    let mut lefts = left.input.records();
    let rights = right.input.records();
    let matches =
        |a: &Record, b: &Record| left.key_of(a).is_some() && left.key_of(a) == right.key_of(b);

    if let "semi" | "anti" = join_type {
        lefts.retain(|a| rights.iter().any(|b| matches(a, b)) == (join_type == "semi"));
        return whole_rows(left_table, &lefts, Order::Any);
    }

    let no_left = vec![Field::default(); left.names("left").len()];
    let no_right = vec![Field::default(); right.names("right").len()];
    let mut rows = Vec::new();
    for a in &lefts {
        let partners: Vec<_> = rights.iter().filter(|b| matches(a, b)).collect();
        if partners.is_empty() && matches!(join_type, "left" | "full") {
            rows.push([whole_row(left_table, a), no_right.clone()].concat());
        }
        for b in partners {
            rows.push([whole_row(left_table, a), whole_row(right_table, b)].concat());
        }
    }
    for b in &rights {
        if matches!(join_type, "right" | "full") && !lefts.iter().any(|a| matches(a, b)) {
            rows.push([no_left.clone(), whole_row(right_table, b)].concat());
        }
    }

    let mut names = left.names("left");
    for name in right.names("right") {
        names.push(if names.contains(&name) { format!("{name}_right") } else { name });
    }
    let has_header = left_table.format.has_header() || right_table.format.has_header();
    let names = if has_header { Some(names) } else { None };
    Outcome::Table(Answer { names, has_header, rows, order: Order::Any })
}
