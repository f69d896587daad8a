//! Aggregates as the user names them, such as `sum:amount`, and the state that each one keeps.

use std::str::FromStr;

use anyhow::{Result, ensure};
use record::probe::ResultColumn;
use record::{Column, Field, Kind, Layout, Type, Values, split_list};

use super::accumulator::{self, Accumulator};
use super::function::Function;
use super::ordered::Statistic;
use super::states::{
    Count, Deviation, Greatest, Least, Mean, NumberExtreme, Sketch, Sum, TextExtreme, Variance,
};
use crate::shared::naming;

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

    fn from_str(item: &str) -> Result<Aggregate, String> {
        let (name, text) = naming::split_name(item)?;
        let Some((function, column)) = text.split_once(':') else {
            let function: Function = text.parse()?;
            if function != Function::Count {
                return Err(format!("write {function}:COL, such as {function}:2"));
            }
            return Ok(Aggregate { function, column: None, name });
        };

        let function = function.parse()?;
        // A `:desc` would invert the bytes that `min` and `max` compare, so it is ignored.
        let column = Column { descending: false, ..column.parse()? };
        Ok(Aggregate { function, column: Some(column), name })
    }
}

impl Aggregate {
    /// Makes the accumulator of this aggregate, or `None` if its values cross the shuffle in
    /// packets. A mapper gives the `field` that it is to read.
    pub fn accumulator(
        &self,
        layout: &Layout,
        field: Option<Field>,
    ) -> Result<Option<Box<dyn Accumulator>>> {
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
            Function::CountDistinct | Function::Ordered(_) => return Ok(None),
        };
        Ok(Some(new(typed, field)))
    }

    /// The type of the values that go in. It fails if the function cannot take them.
    pub fn value_type(&self, layout: &Layout) -> Result<Type> {
        // A count of rows reads no value, so any column will do for it.
        let any_column = Column::at(0);
        let column = self.column.as_ref().unwrap_or(&any_column);
        let typed = layout.type_of(column, self.function.default_kind());
        if self.column.is_some() {
            layout.check_kind(column, typed.kind)?;
        }
        ensure!(
            self.function.accepts(typed.kind),
            "{} takes numbers, but its column is typed otherwise",
            self.function
        );
        Ok(typed)
    }

    /// What it is called in a result.
    pub fn name(&self, layout: &Layout) -> Vec<u8> {
        match &self.name {
            Some(name) => name.clone().into(),
            None => naming::default_name(&self.function, self.column.as_ref(), layout),
        }
    }

    fn in_result(&self, layout: &Layout) -> Result<ResultColumn> {
        let mut typed = self.value_type(layout)?;
        let mut read = Values::default();
        if self.function.is_a_count() {
            typed.kind = Kind::Number;
        } else if self.function == Function::Ordered(Statistic::Values) {
            typed.kind = Kind::Text;
        } else if let Some(column) = &self.column {
            read = layout.values_of(column);
        }
        Ok(ResultColumn { name: self.name(layout), typed, values: read.rewritten_as(typed.kind) })
    }

    /// The column whose values it needs in order, and how that is read unless it has a type.
    fn ordered_column(&self) -> Option<(&Column, Kind)> {
        let Function::Ordered(_) = self.function else { return None };
        Some((self.column.as_ref()?, self.function.default_kind()))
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

    /// The place of the aggregate whose packets the one at `index` reads, if it reads any. Those
    /// that need the same values in order share the packets of the first of them.
    pub fn sender_for(&self, index: usize) -> Option<usize> {
        if self.0[index].function == Function::CountDistinct {
            return Some(index);
        }
        let wanted = self.0[index].ordered_column()?;
        self.iter().position(|other| other.ordered_column() == Some(wanted))
    }

    /// How many of them send packets.
    pub fn sender_count(&self) -> usize {
        (0..self.0.len()).filter(|&index| self.sender_for(index) == Some(index)).count()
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
