//! The functions that an aggregate may have, and their names.

use std::fmt;
use std::str::FromStr;

use record::{Decimal, Kind};

use super::ordered::Statistic;
use crate::shared::naming::no_such_function;
use crate::shared::ranks::Fraction;

#[derive(Clone, PartialEq)]
pub enum Function {
    Count,
    Sum,
    Average,
    Min,
    Max,
    Variance,
    Deviation,
    ApproxDistinct,
    CountDistinct,
    Ordered(Statistic),
}

/// All functions but the percentiles.
const NAMED: [(&str, Function); 12] = [
    ("count", Function::Count),
    ("sum", Function::Sum),
    ("avg", Function::Average),
    ("min", Function::Min),
    ("max", Function::Max),
    ("var", Function::Variance),
    ("stddev", Function::Deviation),
    ("count-distinct", Function::CountDistinct),
    ("approx-distinct", Function::ApproxDistinct),
    ("median", Function::Ordered(Statistic::Median)),
    ("mode", Function::Ordered(Statistic::Mode)),
    ("values", Function::Ordered(Statistic::Values)),
];

impl Function {
    /// Whether its result is a number of values, of whatever type they are.
    pub fn is_a_count(&self) -> bool {
        matches!(self, Function::Count | Function::CountDistinct | Function::ApproxDistinct)
    }

    /// How its column is read if that has no type of its own.
    pub fn default_kind(&self) -> Kind {
        let takes_text = matches!(self, Function::Ordered(Statistic::Mode | Statistic::Values));
        if takes_text || self.is_a_count() { Kind::Text } else { Kind::Number }
    }

    /// Whether it has a meaning for values of this kind. Times have a mean, but no sum.
    pub fn accepts(&self, kind: Kind) -> bool {
        match self {
            Function::Sum | Function::Variance | Function::Deviation => kind == Kind::Number,
            Function::Average => kind != Kind::Text,
            Function::Min | Function::Max | Function::Ordered(_) => true,
            Function::Count | Function::CountDistinct | Function::ApproxDistinct => true,
        }
    }
}

impl FromStr for Function {
    type Err = String;

    fn from_str(written: &str) -> Result<Function, String> {
        let name = written.trim().to_ascii_lowercase();
        if let Some(percent) = name.strip_prefix('p')
            && let Ok(percent) = Decimal::parse(percent.as_bytes(), b'.')
        {
            let share = Fraction::new(&percent * &Decimal::new(1, 2));
            let share = share.ok_or("a percentile is from p0 to p100, such as p99.9")?;
            return Ok(Function::Ordered(Statistic::Percentile(share)));
        }

        let named = NAMED.into_iter().find(|(known, _)| *known == name);
        named.map(|(_, function)| function).ok_or_else(|| {
            no_such_function(written, NAMED.map(|(known, _)| known).into_iter().chain(["p95"]))
        })
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Function::Ordered(Statistic::Percentile(share)) = self {
            return write!(f, "p{}", share.of(100));
        }
        let named = NAMED.into_iter().find(|(_, function)| function == self);
        f.write_str(named.ok_or(fmt::Error)?.0)
    }
}
