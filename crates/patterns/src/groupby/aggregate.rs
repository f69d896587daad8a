//! Aggregates as the user names them, such as `sum:amount`, and the state that each one keeps.

use std::str::FromStr;

use anyhow::{Result, ensure};
use protocol::text::excerpt;
use record::probe::ResultColumn;
use record::{
    Column, Field, Kind, Layout, Names, Reference, Type, Values, find_outside_quotes, split_list,
};

use super::accumulator::{self, Accumulator};
use super::states::{
    Count, Deviation, Greatest, Least, Mean, NumberExtreme, Sketch, Sum, TextExtreme, Variance,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Function {
    Count,
    Sum,
    Average,
    Min,
    Max,
    Variance,
    Deviation,
    CountDistinct,
    ApproxDistinct,
}

impl Function {
    const ALL: [Function; 9] = [
        Function::Count,
        Function::Sum,
        Function::Average,
        Function::Min,
        Function::Max,
        Function::Variance,
        Function::Deviation,
        Function::CountDistinct,
        Function::ApproxDistinct,
    ];

    fn name(self) -> &'static str {
        match self {
            Function::Count => "count",
            Function::Sum => "sum",
            Function::Average => "avg",
            Function::Min => "min",
            Function::Max => "max",
            Function::Variance => "var",
            Function::Deviation => "stddev",
            Function::CountDistinct => "count-distinct",
            Function::ApproxDistinct => "approx-distinct",
        }
    }

    /// Whether its result is a number of values, of whatever type they are.
    fn is_a_count(self) -> bool {
        matches!(self, Function::Count | Function::CountDistinct | Function::ApproxDistinct)
    }

    /// Whether it has a meaning for values of this kind. Times have a mean, but no sum.
    fn accepts(self, kind: Kind) -> bool {
        match self {
            Function::Sum | Function::Variance | Function::Deviation => kind == Kind::Number,
            Function::Average => kind != Kind::Text,
            Function::Min | Function::Max => true,
            Function::Count | Function::CountDistinct | Function::ApproxDistinct => true,
        }
    }
}

impl FromStr for Function {
    type Err = String;

    fn from_str(name: &str) -> Result<Function, String> {
        let is_named = |function: &Function| function.name().eq_ignore_ascii_case(name.trim());
        Function::ALL.into_iter().find(is_named).ok_or_else(|| {
            let names = Function::ALL.map(Function::name);
            let near = Names(names.map(Vec::from).into()).nearest(name.trim());
            let hint =
                near.map(|near| format!("did you mean {near}? The")).unwrap_or("the".to_owned());
            format!(
                "there is no function {}; {hint} functions are {}",
                excerpt(name.trim()),
                names.join(", ")
            )
        })
    }
}

#[derive(Clone)]
pub struct Aggregate {
    pub function: Function,
    /// Only a `count` of rows has none.
    pub column: Option<Column>,
    /// What the user wants it called in the result.
    name: Option<String>,
}

impl FromStr for Aggregate {
    type Err = String;

    /// A `=` after the function's colon is a part of the column's name.
    fn from_str(text: &str) -> Result<Aggregate, String> {
        let sign = find_outside_quotes(text, &['=', ':']).filter(|&at| text[at..].starts_with('='));
        let Some(sign) = sign else { return Aggregate::without_name(text) };
        let written = text[..sign].trim();
        let name = match written.parse() {
            Ok(Reference::Name { name, .. }) => name,
            _ if written.is_empty() => return Err("a name must stand before the `=`".to_owned()),
            _ => {
                return Err(format!(
                    "put the name {written} in double quotes, or it would be a column's place"
                ));
            }
        };
        Ok(Aggregate { name: Some(name), ..Aggregate::without_name(&text[sign + 1..])? })
    }
}

impl Aggregate {
    fn without_name(text: &str) -> Result<Aggregate, String> {
        let Some((name, column)) = text.split_once(':') else {
            let function: Function = text.parse()?;
            if function != Function::Count {
                return Err(format!("write {0}:COL, such as {0}:2", function.name()));
            }
            return Ok(Aggregate { function, column: None, name: None });
        };
        let function = name.parse()?;
        // A `:desc` would invert the bytes that `min` and `max` compare, so it is ignored.
        let column = Column { descending: false, ..column.parse()? };
        Ok(Aggregate { function, column: Some(column), name: None })
    }

    /// How the column is read if it has no type of its own.
    pub fn default_kind(&self) -> Kind {
        if self.function.is_a_count() { Kind::Text } else { Kind::Number }
    }

    /// Makes the accumulator of this aggregate. A mapper gives the `field` that it is to read.
    pub fn accumulator(
        &self,
        layout: &Layout,
        field: Option<Field>,
    ) -> Result<Box<dyn Accumulator>> {
        let typed = self.value_type(layout)?;
        let is_text = typed.kind == Kind::Text;
        let new = match self.function {
            Function::Count => accumulator::of::<Count>,
            Function::Sum => accumulator::of::<Sum>,
            Function::Average => accumulator::of::<Mean>,
            Function::Min if is_text => accumulator::of::<TextExtreme<Least>>,
            Function::Max if is_text => accumulator::of::<TextExtreme<Greatest>>,
            Function::Min => accumulator::of::<NumberExtreme<Least>>,
            Function::Max => accumulator::of::<NumberExtreme<Greatest>>,
            Function::Variance => accumulator::of::<Variance>,
            Function::Deviation => accumulator::of::<Deviation>,
            Function::ApproxDistinct => accumulator::of::<Sketch>,
            // Its values are shuffled one by one. This state only keeps its place on the wire.
            Function::CountDistinct => accumulator::of::<Count>,
        };
        Ok(new(typed, field))
    }

    /// The type of the values that go in. It fails if the function cannot take them.
    fn value_type(&self, layout: &Layout) -> Result<Type> {
        // A count of rows reads no value, so any column will do for it.
        let any_column = Column::at(0);
        let column = self.column.as_ref().unwrap_or(&any_column);
        let typed = layout.type_of(column, self.default_kind());
        if self.column.is_some() {
            layout.check_kind(column, typed.kind)?;
        }
        ensure!(
            self.function.accepts(typed.kind),
            "{} takes numbers, but its column is typed otherwise",
            self.function.name()
        );
        Ok(typed)
    }

    /// Its column in a result, with a name such as `sum_amount`.
    fn in_result(&self, layout: &Layout) -> Result<ResultColumn> {
        let mut name = self.function.name().replace('-', "_").into_bytes();
        if let Some(column) = &self.column {
            name.push(b'_');
            name.extend_from_slice(layout.name_of(column).trim_ascii());
        }
        let name = self.name.clone().map_or(name, Vec::from);
        let mut typed = self.value_type(layout)?;
        if self.function.is_a_count() {
            typed.kind = Kind::Number;
        }
        let read = match &self.column {
            Some(column) if !self.function.is_a_count() => layout.values_of(column),
            _ => Values::default(),
        };
        Ok(ResultColumn { name, typed, values: read.rewritten_as(typed.kind) })
    }
}

/// The value of `--agg`: one or more aggregates, with commas between them.
#[derive(Clone)]
pub struct Aggregates(Vec<Aggregate>);

impl FromStr for Aggregates {
    type Err = String;

    fn from_str(text: &str) -> Result<Aggregates, String> {
        split_list(text, ',').map(str::parse).collect::<Result<_, _>>().map(Aggregates)
    }
}

impl Aggregates {
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Aggregate> {
        self.0.iter()
    }

    /// Whether the user has named any of them.
    pub fn has_names(&self) -> bool {
        self.iter().any(|aggregate| aggregate.name.is_some())
    }

    /// How many of them are a count-distinct.
    pub fn distinct_counts(&self) -> usize {
        self.iter().filter(|aggregate| aggregate.function == Function::CountDistinct).count()
    }

    /// The columns that they read.
    pub fn columns(&self) -> impl Iterator<Item = &Column> {
        self.iter().filter_map(|aggregate| aggregate.column.as_ref())
    }

    /// The columns that they add to a result.
    pub fn in_result(&self, layout: &Layout) -> Result<Vec<ResultColumn>> {
        self.iter().map(|aggregate| aggregate.in_result(layout)).collect()
    }
}
