//! The six ways in which a condition compares two values.

use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Comparison {
    /// A sign stands before any shorter one that it starts with.
    pub const SIGNS: [(&str, Comparison); 8] = [
        ("==", Comparison::Equal),
        ("!=", Comparison::Unequal),
        ("<>", Comparison::Unequal),
        ("<=", Comparison::AtMost),
        (">=", Comparison::AtLeast),
        ("=", Comparison::Equal),
        ("<", Comparison::Less),
        (">", Comparison::Greater),
    ];

    /// Whether it holds if the left value stands in this order to the right one.
    #[inline(always)]
    pub fn holds(self, order: Ordering) -> bool {
        match self {
            Comparison::Equal => order.is_eq(),
            Comparison::Unequal => order.is_ne(),
            Comparison::Less => order.is_lt(),
            Comparison::AtMost => order.is_le(),
            Comparison::Greater => order.is_gt(),
            Comparison::AtLeast => order.is_ge(),
        }
    }

    /// The same test without a branch, for a loop over many rows.
    pub fn as_table(self) -> ComparisonTable {
        let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater];
        ComparisonTable(orders.map(|order| self.holds(order)))
    }

    /// Whether it needs the values to have an order, and not only to be equal or not.
    pub fn needs_order(self) -> bool {
        !matches!(self, Comparison::Equal | Comparison::Unequal)
    }
}

/// Whether a comparison holds for each [`Ordering`].
#[derive(Clone, Copy)]
pub struct ComparisonTable([bool; 3]);

impl ComparisonTable {
    #[inline(always)]
    pub fn holds(&self, order: Ordering) -> bool {
        self.0[(order as i8 + 1) as usize]
    }
}
