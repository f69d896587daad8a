//! The empty fields that an outer join writes in place of a row that is not there.

use std::io;

use protocol::Output;

use crate::shared::sides::Side;

pub struct Padding {
    /// One tab for each empty field. One of them is the tab between the two sides.
    tabs: Vec<u8>,
}

impl Padding {
    /// The padding for a row of this many fields. A side that the result does not show has none.
    pub fn new(width: usize) -> Padding {
        Padding { tabs: vec![b'\t'; width] }
    }

    pub fn width(&self) -> usize {
        self.tabs.len()
    }

    /// Writes a row of `side` that matched nothing, with this padding for the other side.
    #[inline]
    pub fn write_with(&self, side: Side, row: &[u8], output: &mut Output) -> io::Result<()> {
        match side {
            Side::Left => output.together([row, &self.tabs, b"\n"]),
            Side::Right => output.together([&self.tabs, row, b"\n"]),
        }
    }
}

/// The number of fields of a row as it stands in a result.
pub fn width_of(row: &[u8]) -> usize {
    1 + memchr::memchr_iter(b'\t', row).count()
}
