//! Aggregates as the user names them.

use std::str::FromStr;

use anyhow::{Result, ensure};
use record::probe::ResultColumn;
use record::{Column, Field, Kind, Layout, Type, split_list};

use super::accumulator::{Accumulator, boxed};
use super::states::{Count, Extreme, Mean, Sketch, Spread, Sum, TextExtreme};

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
    /// Whether its result is a number of values, of whatever type they are.
    fn counts(self) -> bool {
        matches!(self, Function::Count | Function::CountDistinct | Function::ApproxDistinct)
    }
}

const NAMES: [(&str, Function); 9] = [
    ("count", Function::Count),
    ("sum", Function::Sum),
    ("avg", Function::Average),
    ("min", Function::Min),
    ("max", Function::Max),
    ("var", Function::Variance),
    ("stddev", Function::Deviation),
    ("count-distinct", Function::CountDistinct),
    ("approx-distinct", Function::ApproxDistinct),
];

#[derive(Clone)]
pub struct Aggregate {
    pub function: Function,
    /// Only `count` can do without.
    pub column: Option<Column>,
}

#[derive(Clone)]
pub struct Aggregates(pub Vec<Aggregate>);

impl FromStr for Aggregates {
    type Err = String;

    fn from_str(text: &str) -> Result<Aggregates, String> {
        let parse = |text: &str| {
            let (name, column) =
                text.split_once(':').map_or((text, None), |(name, column)| (name, Some(column)));
            let Some(&(name, function)) =
                NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim()))
            else {
                return Err(format!(
                    "the functions are {}",
                    NAMES.map(|(name, _)| name).join(", ")
                ));
            };
            let column = column.map(str::parse::<Column>).transpose()?;
            match column {
                None if function != Function::Count => {
                    Err(format!("write {name}:COL, such as {name}:2"))
                }
                column => Ok(Aggregate {
                    function,
                    column: column.map(|column| Column { descending: false, ..column }),
                }),
            }
        };
        split_list(text, ',').map(parse).collect::<Result<_, _>>().map(Aggregates)
    }
}

impl Aggregates {
    /// Their columns in a result.
    pub fn in_result(&self, layout: &Layout) -> Result<Vec<ResultColumn>> {
        self.0.iter().map(|aggregate| aggregate.in_result(layout)).collect()
    }

    pub fn columns(&self) -> impl Iterator<Item = &Column> {
        self.0.iter().filter_map(|aggregate| aggregate.column.as_ref())
    }
}

impl Aggregate {
    /// How the column is read, unless it is typed.
    pub fn kind(&self) -> Kind {
        if self.function.counts() { Kind::Text } else { Kind::Number }
    }

    pub fn type_in(&self, layout: &Layout) -> Result<Type> {
        let typed = layout.type_of(self.column.as_ref().unwrap_or(&Column::at(0)), self.kind());
        let needs_numbers =
            matches!(self.function, Function::Sum | Function::Variance | Function::Deviation);
        let is_apt = match typed.kind {
            Kind::Number => true,
            Kind::Time(_) => !needs_numbers,
            Kind::Text => !needs_numbers && self.function != Function::Average,
        };
        ensure!(
            is_apt,
            "{} takes numbers, but its column is typed otherwise",
            NAMES[self.function as usize].0
        );
        Ok(typed)
    }

    /// Its column in a result, with a name such as `sum_amount`.
    fn in_result(&self, layout: &Layout) -> Result<ResultColumn> {
        let mut name = NAMES[self.function as usize].0.replace('-', "_").into_bytes();
        if let Some(column) = &self.column {
            name.push(b'_');
            name.extend_from_slice(layout.name_of(column).trim_ascii());
        }
        let mut typed = self.type_in(layout)?;
        if self.function.counts() {
            typed.kind = Kind::Number;
        }
        Ok(ResultColumn { name, typed })
    }

    /// A reducer has no `field`.
    pub fn accumulator(&self, typed: Type, field: Option<Field>) -> Box<dyn Accumulator> {
        match (self.function, typed.kind) {
            // The values of a count-distinct take another way, and its count is not used.
            (Function::Count | Function::CountDistinct, _) => boxed::<Count>(typed, field),
            (Function::Sum, _) => boxed::<Sum>(typed, field),
            (Function::Average, _) => boxed::<Mean>(typed, field),
            (Function::Min, Kind::Text) => boxed::<TextExtreme<false>>(typed, field),
            (Function::Max, Kind::Text) => boxed::<TextExtreme<true>>(typed, field),
            (Function::Min, _) => boxed::<Extreme<false>>(typed, field),
            (Function::Max, _) => boxed::<Extreme<true>>(typed, field),
            (Function::Variance, _) => boxed::<Spread<false>>(typed, field),
            (Function::Deviation, _) => boxed::<Spread<true>>(typed, field),
            (Function::ApproxDistinct, _) => boxed::<Sketch>(typed, field),
        }
    }
}
