//! What an aggregate takes from each row.

use anyhow::Result;
use record::{BATCH, Decimal, Field, Rows};

pub trait Value: Default {
    fn read(values: &mut [Self; BATCH], field: Option<&Field>, rows: &Rows) -> Result<()>;
}

/// Whether the row counts.
impl Value for bool {
    fn read(values: &mut [bool; BATCH], field: Option<&Field>, rows: &Rows) -> Result<()> {
        match field {
            None => values.fill(true),
            Some(field) => values
                .iter_mut()
                .zip(rows.iter())
                .for_each(|(value, row)| *value = field.text(&row).is_some()),
        }
        Ok(())
    }
}

impl Value for Option<Decimal> {
    fn read(values: &mut [Self; BATCH], field: Option<&Field>, rows: &Rows) -> Result<()> {
        let (Some(field), mut numbers) = (field, [None; BATCH]) else { return Ok(()) };
        for (index, (value, number)) in
            values.iter_mut().zip(field.plain_numbers(rows, &mut numbers)).enumerate()
        {
            // Apart, so that the common case is written in place and never copied.
            match number {
                Some(number) => *value = Some(number.value()),
                None => *value = field.value(&rows.get(index))?,
            }
        }
        Ok(())
    }
}

/// The value as a key's column, which is empty if it is missing.
impl Value for Vec<u8> {
    fn read(values: &mut [Self; BATCH], field: Option<&Field>, rows: &Rows) -> Result<()> {
        let Some(field) = field else { return Ok(()) };
        values.iter_mut().zip(rows.iter()).try_for_each(|(value, row)| {
            value.clear();
            field.push_key(&row, value).map(drop)
        })
    }
}
