//! What an aggregate takes from each row, read for a whole batch at once.

use anyhow::Result;
use record::{BATCH, Decimal, Field, Rows};

pub trait Value: Default {
    /// Overwrites the start of `values` with one value for each row. Only a count of rows has no
    /// `field`.
    fn read(values: &mut [Self; BATCH], field: Option<&Field>, rows: &Rows) -> Result<()>;
}

/// Whether the row has a value, which is all that a count needs to know.
impl Value for bool {
    fn read(values: &mut [bool; BATCH], field: Option<&Field>, rows: &Rows) -> Result<()> {
        let Some(field) = field else {
            values.fill(true);
            return Ok(());
        };
        for (has_value, row) in values.iter_mut().zip(rows.iter()) {
            *has_value = field.text(&row).is_some();
        }
        Ok(())
    }
}

/// A number, or a time as its seconds. It is `None` if the value is missing.
impl Value for Option<Decimal> {
    fn read(values: &mut [Self; BATCH], field: Option<&Field>, rows: &Rows) -> Result<()> {
        let Some(field) = field else { return Ok(()) };
        let mut buffer = [None; BATCH];
        let plain_numbers = field.plain_numbers(rows, &mut buffer);
        for (index, (value, plain)) in values.iter_mut().zip(plain_numbers).enumerate() {
            // Each arm has its own assignment, so that the common case is built in place.
            match plain {
                Some(number) => *value = Some(number.value()),
                None => *value = field.value(&rows.get(index))?,
            }
        }
        Ok(())
    }
}

/// A value of any type, written as a column of a key. Equal values then have equal bytes, and
/// byte order is their order. It is empty if the value is missing.
impl Value for Vec<u8> {
    fn read(values: &mut [Self; BATCH], field: Option<&Field>, rows: &Rows) -> Result<()> {
        let Some(field) = field else { return Ok(()) };
        for (value, row) in values.iter_mut().zip(rows.iter()) {
            value.clear();
            field.push_key(&row, value)?;
        }
        Ok(())
    }
}
