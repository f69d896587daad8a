//! Where a node keeps its values, and the limits on their size.

use record::time::Moment;
use record::{BATCH, Decimal, MAX_BATCH_BYTES, MAX_PLACES, Mask, Span, Spans, WINDOW};

use super::vector::{Shape, Values, Vector};

/// The longest text that a function may make.
pub const MAX_TEXT_BYTES: usize = 16 << 20;

/// The most items of a list.
const MAX_ITEMS: usize = 1_000_000;

/// Why a row has no value. It makes the row a bad one.
pub struct Problem(pub Box<str>);

impl<T: Into<Box<str>>> From<T> for Problem {
    #[cold]
    fn from(text: T) -> Problem {
        Problem(text.into())
    }
}

impl Problem {
    #[cold]
    pub fn too_long() -> Problem {
        format!("the result is longer than the limit of {} MiB", MAX_TEXT_BYTES >> 20).into()
    }

    #[cold]
    pub fn too_many_digits() -> Problem {
        format!("the result has a digit more than {MAX_PLACES} places from the decimal point")
            .into()
    }

    #[cold]
    pub fn outside_calendar() -> Problem {
        "the result lies outside the years 1 to 9999".into()
    }
}

/// A function whose result can be far longer than its arguments calls this as the result grows.
#[inline]
pub fn check_length(bytes: usize) -> Result<(), Problem> {
    if bytes <= MAX_TEXT_BYTES {
        return Ok(());
    }
    Err(Problem::too_long())
}

/// Only those that a node's type needs are ever allocated.
pub struct Buffers {
    /// Where each row's text lies, or which of the items its list has.
    pub spans: [Span; BATCH],
    pub items: Items,
    numbers: Option<Box<[Decimal; BATCH]>>,
    times: Option<Box<[Moment; BATCH]>>,
}

/// The bytes of all rows' texts, or the items of all rows' lists.
#[derive(Default)]
pub struct Items {
    pub text: Vec<u8>,
    pub spans: Vec<Span>,
}

impl Items {
    pub fn push(&mut self, item: &[u8]) -> Result<(), Problem> {
        if self.spans.len() >= MAX_ITEMS {
            return Err(format!("the list has more items than the limit of {MAX_ITEMS}").into());
        }
        let start = self.text.len();
        check_length(start + item.len())?;
        self.text.extend_from_slice(item);
        self.spans.push([start as u32, self.text.len() as u32]);
        Ok(())
    }

    /// Fails if the rows so far have so much that no other should be added to them. The rows then
    /// come again one by one, so nobody sees the message.
    #[inline]
    pub fn check_room_for_row(&self) -> Result<(), Problem> {
        if self.text.len() + size_of_val(&self.spans[..]) > MAX_BATCH_BYTES {
            return Err("the rows are too long to be taken together".into());
        }
        Ok(())
    }
}

impl Default for Buffers {
    fn default() -> Buffers {
        Buffers { spans: [[0, 0]; BATCH], items: Items::default(), numbers: None, times: None }
    }
}

impl Buffers {
    pub fn clear(&mut self) {
        self.items.text.clear();
        self.items.spans.clear();
    }

    pub fn numbers(&mut self) -> &mut [Decimal; BATCH] {
        self.numbers.get_or_insert_with(|| Box::new([Decimal::ZERO; BATCH]))
    }

    pub fn times(&mut self) -> &mut [Moment; BATCH] {
        self.times.get_or_insert_with(|| Box::new([Moment::ZERO; BATCH]))
    }

    /// Gives one row the value that it has in another vector. A boolean needs no buffer.
    #[inline]
    pub fn copy(&mut self, from: &Vector, row: usize) -> Result<(), Problem> {
        self.items.check_room_for_row()?;
        match from.values {
            Values::Texts(texts) => {
                let start = self.items.text.len() as u32;
                self.items.text.extend_from_slice(texts.get(row));
                self.spans[row] = [start, self.items.text.len() as u32];
            }
            Values::Numbers(numbers) => self.numbers()[row].clone_from(&numbers[row]),
            Values::Times(times) => self.times()[row] = times[row],
            Values::Booleans(_) => {}
            Values::Lists { .. } => {
                let start = self.items.spans.len() as u32;
                from.list(row).iter().try_for_each(|item| self.items.push(item))?;
                self.spans[row] = [start, self.items.spans.len() as u32];
            }
        }
        Ok(())
    }

    /// Ends the text, so that its last value too can be read as a whole window.
    pub fn pad(&mut self) {
        self.items.text.extend([0; WINDOW]);
    }

    /// Lends out what has been written. `true_rows` is for booleans.
    pub fn values(&mut self, shape: Shape, true_rows: Mask) -> Values<'_> {
        match shape {
            Shape::Texts => Values::Texts(Spans { text: &self.items.text, spans: &self.spans }),
            Shape::Numbers => Values::Numbers(self.numbers()),
            Shape::Times => Values::Times(self.times()),
            Shape::Booleans => Values::Booleans(true_rows),
            Shape::Lists => {
                let items = Spans { text: &self.items.text, spans: &self.items.spans };
                Values::Lists { ranges: &self.spans, items }
            }
        }
    }
}
