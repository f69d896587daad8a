//! Works out the value of each function of `--add`, row by row through a group.

use std::collections::VecDeque;

use record::{Decimal, key, push_count};

use super::added::Function;
use super::frame::Frame;
use super::item::HeldRow;

/// Where a row has the number that a function reads.
#[derive(Clone, Copy)]
pub enum Source {
    Value,
    /// It is the first column of `--by`.
    Order {
        descends: bool,
    },
}

/// A function with what it remembers of its group.
pub struct Evaluator {
    function: Function,
    /// Its place in `--add`, and so that of its value in each row.
    index: usize,
    source: Source,
    /// The last rank or session that it gave, or the number of the values in `sum`.
    count: u64,
    sum: Decimal,
    /// The time or the value of the row before, for a session or a delta.
    last: Option<Decimal>,
    /// The values in the window of a moving average, which needs no more of their rows.
    recent: VecDeque<Option<Decimal>>,
}

impl Evaluator {
    pub fn new(function: Function, index: usize, source: Source) -> Evaluator {
        Evaluator {
            function,
            index,
            source,
            count: 0,
            sum: Decimal::ZERO,
            last: None,
            recent: VecDeque::new(),
        }
    }

    /// How many rows before the current one it looks at.
    pub fn rows_behind(&self) -> usize {
        match self.function {
            Function::Lag(rows) => rows,
            Function::Rank | Function::DenseRank => 1,
            _ => 0,
        }
    }

    pub fn rows_ahead(&self) -> usize {
        if let Function::Lead(rows) = self.function { rows } else { 0 }
    }

    #[inline]
    pub fn begin_group(&mut self) {
        self.count = 0;
        self.sum = Decimal::ZERO;
        self.last = None;
        self.recent.clear();
    }

    #[inline]
    pub fn memory(&self) -> usize {
        self.recent.len() * size_of::<Option<Decimal>>()
    }

    /// Takes a part of the sum of the whole group, for a share.
    pub fn add_to_total(&mut self, part: &Decimal) {
        self.sum += part;
    }

    /// Appends the value for the frame's current row. It must be called once for each row. A missing value is empty.
    #[inline(always)]
    pub fn write(&mut self, frame: &Frame, into: &mut Vec<u8>) {
        let number = match self.function {
            Function::RowNumber => return push_count(into, frame.row_number()),
            Function::Rank => return push_count(into, self.rank(frame, frame.row_number())),
            Function::DenseRank => return push_count(into, self.rank(frame, self.count + 1)),
            Function::Lag(rows) => return self.copy(frame.before(rows), into),
            Function::Lead(rows) => return self.copy(frame.after(rows), into),
            Function::Session(gap) => return self.write_session(frame, gap, into),
            Function::Delta => self.delta(frame),
            Function::RunningSum => self.running_sum(frame),
            Function::Share => self.share(frame),
            Function::MovingAverage(rows) => self.moving_average(frame, rows),
        };
        if let Some(number) = number {
            number.write(into);
        }
    }

    /// A row keeps the rank of the one before it if they tie, and otherwise gets the `next`.
    fn rank(&mut self, frame: &Frame, next: u64) -> u64 {
        if frame.before(1).is_none_or(|before| before.order() != frame.current().order()) {
            self.count = next;
        }
        self.count
    }

    fn copy(&self, row: Option<&HeldRow>, into: &mut Vec<u8>) {
        if let Some(row) = row {
            into.extend_from_slice(row.value(self.index));
        }
    }

    /// A row that has no time is in no session.
    #[inline(always)]
    fn write_session(&mut self, frame: &Frame, longest_gap: i64, into: &mut Vec<u8>) {
        // Times that descend are read as their negatives, and so always ascend.
        let column = frame.current().first_in_order();
        let Some(time) = column.and_then(|column| key::read_number(column, false)) else { return };
        let goes_on = |last: Decimal| &time - &last <= Decimal::from(longest_gap);
        if !self.last.take().is_some_and(goes_on) {
            self.count += 1;
        }
        self.last = Some(time);
        push_count(into, self.count);
    }

    #[inline(always)]
    fn delta(&mut self, frame: &Frame) -> Option<Decimal> {
        let row = frame.current();
        let value = match self.source {
            Source::Value => row.number(self.index),
            Source::Order { descends } => {
                row.first_in_order().and_then(|column| key::read_number(column, descends))
            }
        };
        let last = std::mem::replace(&mut self.last, value);
        Some(self.last.as_ref()? - &last?)
    }

    #[inline(always)]
    fn running_sum(&mut self, frame: &Frame) -> Option<Decimal> {
        self.add_current(frame);
        (self.count > 0).then(|| self.sum.clone())
    }

    /// Nothing has a share of a sum of 0.
    fn share(&self, frame: &Frame) -> Option<Decimal> {
        let value = frame.current().number(self.index)?;
        if self.sum.sign().is_eq() {
            return None;
        }
        let quotient = value.divided_by(&self.sum.abs());
        Some(if self.sum.sign().is_lt() { -quotient } else { quotient })
    }

    /// The sum is exact, so taking each value out of it again leaves no error behind.
    fn moving_average(&mut self, frame: &Frame, rows: usize) -> Option<Decimal> {
        let value = self.add_current(frame);
        self.recent.push_back(value);
        if self.recent.len() > rows
            && let Some(leaving) = self.recent.pop_front().flatten()
        {
            self.sum = &self.sum - &leaving;
            self.count -= 1;
        }
        (self.count > 0).then(|| self.sum.divided_by(&self.count.into()))
    }

    #[inline(always)]
    fn add_current(&mut self, frame: &Frame) -> Option<Decimal> {
        let value = frame.current().number(self.index)?;
        self.sum += &value;
        self.count += 1;
        Some(value)
    }
}
