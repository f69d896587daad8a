//! What has been worked out of a batch's columns so far, so that it is done only once.
//!
//! Expressions and aggregates often read the same numbers. And a derived number that is only summed
//! never needs to be written as text.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use super::edges::Place;
use super::fixed::FixedPoint;
use super::mask::{BATCH, Mask};
use crate::value::span::{Span, Spans, WINDOW};

/// The columns of one selection of rows that have been read as numbers, or have turned out not to
/// fit a [`FixedPoint`].
#[derive(Default)]
pub(crate) struct Decoded(RefCell<Vec<(Place, Option<Rc<FixedPoint>>)>>);

impl Decoded {
    pub fn numbers_at(
        &self,
        place: Place,
        read: impl FnOnce() -> Option<Rc<FixedPoint>>,
    ) -> Option<Rc<FixedPoint>> {
        let mut columns = self.0.borrow_mut();
        if let Some((_, numbers)) = columns.iter().find(|(known, _)| *known == place) {
            return numbers.clone();
        }
        columns.push_mut((place, read())).1.clone()
    }
}

/// The values that a step has given a new column.
#[derive(Clone, Copy)]
pub enum NewColumn<'a> {
    /// A text is empty where the value is missing.
    Texts(Spans<'a>),
    Numbers(&'a DerivedNumbers),
}

/// Numbers, and their texts once those have been asked for.
pub struct DerivedNumbers {
    pub(crate) numbers: Rc<FixedPoint>,
    rows: Mask,
    texts: OnceCell<(Vec<u8>, Vec<Span>)>,
}

impl DerivedNumbers {
    /// The numbers of a batch of so many rows.
    pub fn new(numbers: Rc<FixedPoint>, count: usize) -> DerivedNumbers {
        DerivedNumbers { numbers, rows: Mask::first(count), texts: OnceCell::new() }
    }

    fn write(&self) -> (Vec<u8>, Vec<Span>) {
        let mut text = Vec::with_capacity(WINDOW * BATCH);
        let mut spans = Vec::with_capacity(BATCH);
        self.rows.for_each(|row| {
            let start = text.len() as u32;
            if self.numbers.present().has(row) {
                self.numbers.get(row).write(&mut text);
            }
            spans.push([start, text.len() as u32]);
        });
        // The padding lets the last text be read as a whole window too.
        text.extend([0; WINDOW]);
        (text, spans)
    }
}

impl<'a> NewColumn<'a> {
    #[inline]
    pub(crate) fn texts(self) -> Spans<'a> {
        match self {
            NewColumn::Texts(texts) => texts,
            NewColumn::Numbers(derived) => {
                let (text, spans) = derived.texts.get_or_init(|| derived.write());
                Spans { text, spans }
            }
        }
    }
}
