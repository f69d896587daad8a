//! The types of expressions, and the building of nodes whose operands have the types they need.
//!
//! A [`Builder`] makes larger [`Operand`]s from smaller ones. It knows no syntax and no function,
//! so that both can use it. Whatever reads no column is worked out at once, as a constant.

mod builder;
mod compare;
mod convert;
mod operand;
mod unify;

pub use builder::{Builder, standard};
pub use compare::Order;
pub use convert::{OnMisfit, seconds_of_time, time_at, time_of_seconds};
pub use operand::{Body, ColumnInUse, Operand, Type};
