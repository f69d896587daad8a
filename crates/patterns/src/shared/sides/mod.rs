//! What the patterns with two inputs, a left and a right one, have in common.

mod dispatch;
mod key;
mod plan;
mod readings;
mod side;

pub use dispatch::{SideMapper, WhichSide};
pub use key::PairedColumns;
pub use plan::Listings;
pub use readings::Readings;
pub use side::{PerSide, Side};
