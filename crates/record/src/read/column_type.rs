//! A column's type, and how its values are written in a result.

use bstr::ByteSlice;
use protocol::text::push_escaped;

use crate::key;
use crate::table::column::Kind;
use crate::value::number::Decimal;
use crate::value::time;

/// What must be done to a field's bytes before they can stand in a result, which is TSV.
#[derive(Clone, Copy, PartialEq)]
pub enum Escape {
    /// The field comes from a user's TSV, and so can hold no tab or line break.
    None,
    /// A tab becomes `\t`, but a backslash stays as it is, as in a user's TSV.
    Tabs,
    /// A tab, a line break and a backslash are all escaped, so that the true bytes can be restored.
    All,
}

impl Escape {
    #[inline]
    pub fn write(self, text: &[u8], into: &mut Vec<u8>) {
        match self {
            Escape::All => push_escaped(into, text),
            Escape::Tabs if text.contains(&b'\t') => text.replace_into("\t", "\\t", into),
            Escape::Tabs | Escape::None => into.extend_from_slice(text),
        }
    }
}

/// All that a reducer needs to know of a column.
#[derive(Clone, Copy)]
pub struct Type {
    pub kind: Kind,
    pub descending: bool,
    pub escape: Escape,
}

impl Type {
    /// Appends a value of this type, which must be a number or a time.
    pub fn write_value(&self, value: &Decimal, into: &mut Vec<u8>) {
        if self.kind == Kind::Number { value.write(into) } else { time::write(value, into) }
    }

    /// Appends the field that one column of a key stands for. An empty column is a missing value.
    /// Returns `None` if the bytes are no column of this type.
    #[inline]
    pub fn write_key(
        &self,
        column: &[u8],
        scratch: &mut Vec<u8>,
        into: &mut Vec<u8>,
    ) -> Option<()> {
        if column.is_empty() {
            return Some(());
        }
        match self.kind {
            Kind::Text if self.descending => {
                scratch.clear();
                key::read_text_descending(column, scratch);
                self.escape.write(scratch, into);
            }
            Kind::Text => self.escape.write(key::to_text(column, scratch), into),
            Kind::Number | Kind::Time(_) => {
                let value = key::read_number(column, self.descending)?;
                self.write_value(&value, into);
            }
        }
        Some(())
    }
}
