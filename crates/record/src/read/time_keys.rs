//! The keys of a column of times, whose neighbouring rows share their work.

use std::ops::Range;

use anyhow::Result;

use super::field::Field;
use super::rows::Row;
use crate::key;
use crate::table::column::Kind;
use crate::value::number::Decimal;
use crate::value::time::{self, Bucket, Moment, RecentTimes};

/// No key of a time is longer. A copy of this fixed size is faster than one of the key alone.
const ROOM: usize = 32;

/// Gives the same keys as [`Field::push_key`]. A key is made anew only when its value changes.
pub struct TimeKeys<'a> {
    field: &'a Field,
    bucket: Option<Bucket>,
    times: RecentTimes<'a>,
    /// The key of the last row, which takes the first `len` of at least [`ROOM`] bytes.
    key: &'a mut Vec<u8>,
    len: usize,
    /// The time of that key, if there are no buckets.
    moment: Option<Moment>,
    /// The start of that key's bucket, in seconds.
    start: Option<i64>,
    /// Some seconds that are known to lie within that bucket. There may be none.
    within: Range<i64>,
}

impl<'a> TimeKeys<'a> {
    /// `None` unless the field is a time. Its keys are built in `buffer`.
    pub fn new(field: &'a Field, buffer: &'a mut Vec<u8>) -> Option<TimeKeys<'a>> {
        let Kind::Time(bucket) = field.typed.kind else { return None };
        let times = RecentTimes::new(&field.spelling.times);
        Some(TimeKeys {
            field,
            bucket,
            times,
            key: buffer,
            len: 0,
            moment: None,
            start: None,
            within: 0..0,
        })
    }

    /// The key of a field with this `text`, and its length. `row` is called only if that is no time
    /// by itself.
    #[inline(always)]
    pub fn of<'r>(&mut self, text: &[u8], row: impl FnOnce() -> Row<'r>) -> Result<(&[u8], usize)> {
        let Field { spelling, typed, .. } = self.field;
        let is_missing = spelling.is_missing(text);
        if !is_missing
            && let Some(hour) = self.times.same_hour(text)
            && self.within.start <= hour.start
            && hour.end <= self.within.end
        {
            return Ok((&self.key[..ROOM], self.len));
        }
        let moment = if is_missing { None } else { self.times.parse(text) };
        match (moment, self.bucket) {
            (Some(moment), Some(bucket)) => {
                let second = time::whole_second(moment);
                if !self.within.contains(&second) {
                    self.enter(bucket, second);
                }
            }
            (Some(moment), None) if self.moment == Some(moment) => {}
            (Some(moment), None) => {
                self.moment = Some(moment);
                self.key.clear();
                key::push_number(self.key, &time::to_seconds(moment), typed.descending);
                self.pad_key();
            }
            (None, _) => {
                self.moment = None;
                self.start = None;
                self.within = 0..0;
                self.key.clear();
                self.field.push_key(&row(), self.key)?;
                self.pad_key();
            }
        }
        Ok((&self.key[..ROOM], self.len))
    }

    #[inline]
    fn pad_key(&mut self) {
        self.len = self.key.len();
        self.key.extend([0; ROOM]);
    }

    fn enter(&mut self, bucket: Bucket, second: i64) {
        let zone = self.field.spelling.times.zone;
        let start = bucket.start(second, zone);
        if self.start == Some(start) {
            // This is worth its cost only once the rows are seen to stay in a bucket.
            self.within = bucket.seconds_around(second, zone);
        } else {
            self.within = 0..0;
            self.start = Some(start);
            self.key.clear();
            key::push_number(self.key, &Decimal::new(start, 0), self.field.typed.descending);
            self.pad_key();
        }
    }
}
