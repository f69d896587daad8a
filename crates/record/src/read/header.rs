//! Finds the header at the start of a file.

use anyhow::{Result, bail};

use crate::read::rows::Row;
use crate::table::names::Names;

/// How far down a header may stand, under a title and the like.
pub const MAX_TITLE_ROWS: usize = 20;

pub fn names(row: &Row) -> Names {
    Names(row.fields().map(<[u8]>::to_vec).collect())
}

/// Whether `row` is the header. A row above it is a title, if it has fewer cells filled.
pub fn is_header(row: &Names, expected: &Names) -> Result<bool> {
    if row.resembles(expected) {
        Ok(true)
    } else if row.is_reordering_of(expected) {
        bail!(
            "its columns stand in another order than the first file's: {}, not {}; put each file in one order with `tabmill run filter --select`",
            row.listed(),
            expected.listed()
        )
    } else if row.filled() < expected.filled() {
        Ok(false)
    } else {
        Err(mismatch(row, expected))
    }
}

pub fn mismatch(row: &Names, expected: &Names) -> anyhow::Error {
    anyhow::anyhow!(
        "it starts with {}, but every file must have the first one's header: {}",
        row.listed(),
        expected.listed()
    )
}
