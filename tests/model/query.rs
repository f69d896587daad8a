//! A random pipeline with its own flags.

use fastrand::Rng;

use super::column::{Column, Type, list};
use super::table::Table;
use super::value::{Kind, one_in, pick};

/// The pipelines that the cases take turns among. One with several paths has more turns.
#[rustfmt::skip]
pub const PIPELINES: &[&str] = &[
    "filter", "distinct", "groupby", "sort", "join", "topk", "kth", "join-replicated", "median",
    "groupby", "quantile", "join-repartition", "frequent", "sort", "join-semi", "filter",
    "join-bloom", "sort",
];

const JOIN_TYPES: [&str; 6] = ["inner", "left", "right", "semi", "anti", "full"];

/// An empty list of columns means that the flag is left out.
#[derive(Clone)]
pub enum Query {
    Filter { select: Vec<Column> },
    Distinct { key: Vec<Column> },
    GroupBy { key: Vec<Column>, aggregates: Vec<Aggregate> },
    Sort { by: Vec<Column>, range: Option<&'static str> },
    TopK { by: Column, k: usize, smallest: bool },
    Kth { by: Column, k: usize, smallest: bool },
    Median { by: Column },
    Quantile { by: Column, percents: Vec<usize> },
    Frequent { key: Vec<Column>, k: usize, tries_sketch: bool },
    Join { left: Vec<Column>, right: Vec<Column>, join_type: &'static str },
}

#[derive(Clone)]
pub struct Aggregate {
    pub function: &'static str,
    /// Only `count` may have none.
    pub column: Option<Column>,
}

impl Query {
    /// Draws the flags of a pipeline with one input, which must have a column of numbers.
    pub fn draw(random: &mut Rng, pipeline: &str, table: &Table) -> Query {
        let by = Column::draw(random, table, Type::Number);
        let k = pick(random, &[1, 2, 3, 10, 200]);
        match pipeline {
            "filter" => Query::Filter { select: draw_columns(random, table) },
            "distinct" => Query::Distinct { key: draw_key(random, table) },
            "groupby" => {
                let count = random.usize(1..4);
                let aggregates = (0..count).map(|_| Aggregate::draw(random, table)).collect();
                Query::GroupBy { key: draw_key(random, table), aggregates }
            }
            "sort" => Query::draw_sort(random, table),
            "topk" => Query::TopK { by, k, smallest: random.bool() },
            "kth" => Query::Kth { by, k: k.min(10), smallest: random.bool() },
            "median" => Query::Median { by },
            "quantile" => {
                let percents = pick(random, &[&[50][..], &[0, 100], &[10, 33, 99], &[75, 25]]);
                Query::Quantile { by, percents: percents.to_vec() }
            }
            "frequent" => {
                Query::Frequent { key: draw_columns(random, table), k, tries_sketch: random.bool() }
            }
            _ => panic!("the model does not know {pipeline}"),
        }
    }

    fn draw_sort(random: &mut Rng, table: &Table) -> Query {
        if random.bool() {
            return Query::Sort { by: draw_key(random, table), range: None };
        }
        let mut first = Column::draw_of_kind(random, table, Kind::Number);
        first.is_descending = one_in(random, 3);
        let mut by = vec![first];
        if one_in(random, 3) {
            by.extend(draw_key(random, table));
        }
        Query::Sort { by, range: Some(pick(random, &["0..10", "-20..20", "2.5..3"])) }
    }

    /// Draws the flags of a join. Both tables must have a column of this kind.
    pub fn draw_join(
        random: &mut Rng,
        pipeline: &str,
        left: &Table,
        right: &Table,
        kind: Kind,
    ) -> Query {
        let width = pick(random, &[1, 1, 1, 2]);
        let mut draw_key = |table: &Table| {
            let mut key = Vec::new();
            for _ in 0..width {
                let column = Column::draw_of_kind(random, table, kind);
                key.push(column.by_default(random, table, Type::Text));
            }
            key
        };
        let left = draw_key(left);
        let right = draw_key(right);
        // A replicated join refuses the last type, `full`.
        let types = if pipeline == "join-replicated" { &JOIN_TYPES[..5] } else { &JOIN_TYPES };
        Query::Join { left, right, join_type: pick(random, types) }
    }

    /// The pipeline's own flags, without their dashes.
    pub fn flags(&self) -> Vec<String> {
        let mut flags = Vec::new();
        match self {
            Query::Filter { select } => flags.push(format!("select={}", list(select))),
            Query::Distinct { key } => flags.push(format!("key={}", list(key))),
            Query::GroupBy { key, aggregates } => {
                let aggregates: Vec<_> = aggregates.iter().map(Aggregate::argument).collect();
                flags.push(format!("key={}", list(key)));
                flags.push(format!("agg={}", aggregates.join(",")));
            }
            Query::Sort { by, range } => {
                flags.push(format!("by={}", list(by)));
                flags.push(format!("range={}", range.unwrap_or_default()));
            }
            Query::TopK { by, k, smallest } | Query::Kth { by, k, smallest } => {
                flags.push(format!("by={}", by.argument()));
                flags.push(format!("k={k}"));
                if *smallest {
                    flags.push("smallest".into());
                }
            }
            Query::Median { by } => flags.push(format!("by={}", by.argument())),
            Query::Quantile { by, percents } => {
                let shares: Vec<_> = percents.iter().map(|&percent| share(percent)).collect();
                flags.push(format!("by={}", by.argument()));
                flags.push(format!("at={}", shares.join(",")));
            }
            Query::Frequent { key, k, tries_sketch } => {
                flags.push(format!("key={}", list(key)));
                flags.push(format!("k={k}"));
                if *tries_sketch {
                    flags.push("sketch-above=0".into());
                }
            }
            Query::Join { left, right, join_type } => {
                flags.push(format!("on={}={}", list(left), list(right)));
                flags.push(format!("type={join_type}"));
            }
        }
        flags.retain(|flag| !flag.ends_with('='));
        flags
    }
}

/// A percentage as a share of one.
pub fn share(percent: usize) -> String {
    (percent as f64 / 100.0).to_string()
}

fn draw_columns(random: &mut Rng, table: &Table) -> Vec<Column> {
    let count = pick(random, &[0, 1, 1, 1, 2, 3]);
    (0..count).map(|_| Column::draw(random, table, Type::Text)).collect()
}

fn draw_key(random: &mut Rng, table: &Table) -> Vec<Column> {
    let mut key = draw_columns(random, table);
    for column in &mut key {
        column.is_descending = one_in(random, 4);
    }
    key
}

impl Aggregate {
    fn draw(random: &mut Rng, table: &Table) -> Aggregate {
        let function = pick(random, &["count", "sum", "avg", "min", "max", "count-distinct"]);
        let column = match function {
            "count" if random.bool() => return Aggregate { function, column: None },
            "count" | "count-distinct" => Column::draw(random, table, Type::Text),
            "min" | "max" => Column::draw(random, table, Type::Number),
            _ => {
                let column = Column::draw_of_kind(random, table, Kind::Number);
                column.by_default(random, table, Type::Number)
            }
        };
        Aggregate { function, column: Some(column) }
    }

    fn argument(&self) -> String {
        match &self.column {
            Some(column) => format!("{}:{}", self.function, column.argument()),
            None => self.function.into(),
        }
    }
}
