//! What is known of a column's values, in a form that can be merged.
//!
//! A column's type is known only after its last value. So its values are summed up as numbers, as
//! times and as text side by side, until one of them is no number or no time.

use bstr::ByteSlice;
use record::{BATCH, Decimal, Escape, Kind, Spans, Type, key, parse_count, push_count};

use super::distinct::LowestHashes;
use crate::shared::combining::hash_of;
use crate::shared::prefix::prefix;

/// The least and the greatest of some values.
#[derive(Default)]
pub struct Extent<T>(Option<[T; 2]>);

impl Extent<Decimal> {
    #[inline(always)]
    pub fn add(&mut self, value: &Decimal) {
        match &mut self.0 {
            Some([least, _]) if value < least => *least = value.clone(),
            Some([_, greatest]) if value > greatest => *greatest = value.clone(),
            Some(_) => {}
            None => self.0 = Some([value.clone(), value.clone()]),
        }
    }
}

impl Extent<Vec<u8>> {
    fn add(&mut self, text: &[u8]) {
        match &mut self.0 {
            Some([least, _]) if text < &least[..] => text.clone_into(least),
            Some([_, greatest]) if text > &greatest[..] => text.clone_into(greatest),
            Some(_) => {}
            None => self.0 = Some([text.to_vec(), text.to_vec()]),
        }
    }

    /// The [prefixes](prefix) of the two ends. A text whose own lies between them changes neither.
    fn prefixes(&self) -> [u64; 2] {
        self.0.as_ref().map_or([0, 0], |ends| ends.each_ref().map(|end| prefix(end, end.len())))
    }
}

/// Some values as text.
pub struct Texts {
    pub count: u64,
    extent: Extent<Vec<u8>>,
    distinct: LowestHashes,
}

impl Texts {
    fn new(hashes: u32) -> Texts {
        Texts { count: 0, extent: Extent::default(), distinct: LowestHashes::new(hashes as usize) }
    }

    /// Adds up to a batch of values. `visit` gets each that has not come before, and perhaps others.
    #[inline(always)]
    pub fn add(&mut self, values: Spans, mut visit: impl FnMut(&[u8])) {
        self.count += values.spans.len() as u64;
        let mut hashes = [0; BATCH];
        for (hash, &[start, end]) in hashes.iter_mut().zip(values.spans) {
            *hash = hash_of(&values.text[start as usize..], (end - start) as usize);
            self.distinct.prefetch(*hash);
        }

        let [mut low, mut high] = self.extent.prefixes();
        for (hash, &[start, end]) in hashes.iter().zip(values.spans) {
            if !self.distinct.insert(*hash) {
                continue;
            }

            let rest = &values.text[start as usize..];
            let len = (end - start) as usize;
            let own = prefix(rest, len);
            if own <= low || own >= high {
                self.extent.add(&rest[..len]);
                [low, high] = self.extent.prefixes();
            }
            visit(&rest[..len]);
        }
    }

    fn write(&self, into: &mut Vec<u8>) {
        push_count(into, self.count);
        for end in 0..2 {
            into.push(b'\t');
            key::push_text(into, self.extent.0.as_ref().map_or(&[][..], |ends| &ends[end]));
        }
        into.push(b'\t');
        self.distinct.write(into);
    }

    fn merge<'f>(&mut self, fields: &mut impl Iterator<Item = &'f [u8]>) -> Option<()> {
        self.count = self.count.checked_add(parse_count(fields.next()?)?)?;
        for end in [fields.next()?, fields.next()?].into_iter().filter(|end| !end.is_empty()) {
            self.extent.add(key::to_text(end, &mut Vec::new()));
        }
        self.distinct.merge(fields.next()?)
    }

    fn memory(&self) -> usize {
        self.distinct.memory() + self.extent.0.iter().flatten().map(Vec::capacity).sum::<usize>()
    }
}

pub struct Summary {
    pub values: Texts,
    /// The values that are missing among numbers, and yet values among texts: blanks, and a log's `-`.
    pub voids: Texts,
    /// What some value has shown that the column is not.
    pub is_no_integer: bool,
    pub is_no_number: bool,
    pub is_no_time: bool,
    /// A date is a time that is written as in `2024-03-04`, with no time of day.
    pub is_no_date: bool,
    pub numbers: Extent<Decimal>,
    pub sum: Decimal,
    /// In seconds since 1970.
    pub times: Extent<Decimal>,
}

impl Summary {
    /// `hashes` is as the flag of that name.
    pub fn new(hashes: u32) -> Summary {
        Summary {
            values: Texts::new(hashes),
            voids: Texts::new(hashes),
            is_no_integer: false,
            is_no_number: false,
            is_no_time: false,
            is_no_date: false,
            numbers: Extent::default(),
            sum: Decimal::ZERO,
            times: Extent::default(),
        }
    }

    /// The bytes that it owns on the heap.
    pub fn memory(&self) -> usize {
        let ends = self.numbers.0.iter().flatten();
        self.values.memory()
            + self.voids.memory()
            + ends.chain([&self.sum]).map(Decimal::heap_bytes).sum::<usize>()
    }

    /// Appends the summary as fields, each after a tab.
    pub fn write(&self, into: &mut Vec<u8>) {
        for texts in [&self.values, &self.voids] {
            into.push(b'\t');
            texts.write(into);
        }
        for is_not in [self.is_no_integer, self.is_no_number, self.is_no_time, self.is_no_date] {
            into.push(b'\t');
            push_count(into, is_not.into());
        }
        into.push(b'\t');
        self.sum.write(into);
        for Extent(ends) in [&self.numbers, &self.times] {
            for end in 0..2 {
                into.push(b'\t');
                ends.iter().for_each(|ends| ends[end].write(into));
            }
        }
    }

    /// Merges the fields that [`Self::write`] wrote. It returns `None` if they are no summary.
    pub fn merge(&mut self, text: &[u8]) -> Option<()> {
        let fields = &mut text.split_str("\t");
        self.values.merge(fields)?;
        self.voids.merge(fields)?;
        for is_not in [
            &mut self.is_no_integer,
            &mut self.is_no_number,
            &mut self.is_no_time,
            &mut self.is_no_date,
        ] {
            *is_not |= parse_count(fields.next()?)? > 0;
        }
        self.sum += &Decimal::parse_sum(fields.next()?)?;
        for extent in [&mut self.numbers, &mut self.times] {
            for end in [fields.next()?, fields.next()?].into_iter().filter(|end| !end.is_empty()) {
                extent.add(&Decimal::parse_sum(end)?);
            }
        }
        Some(())
    }

    /// Appends all fields of a result's row but the name, each after a tab, for a table of so many rows.
    pub fn finish(mut self, rows: u64, into: &mut Vec<u8>) {
        let (name, kind) = self.type_of_column();
        if kind == Kind::Text {
            let mut voids = Vec::new();
            self.voids.write(&mut voids);
            self.values.merge(&mut voids.split_str("\t"));
        }
        into.push(b'\t');
        into.extend(name.bytes());

        let Texts { count, extent, distinct } = &self.values;
        for count in [*count, rows.saturating_sub(*count), distinct.estimate().min(*count)] {
            into.push(b'\t');
            push_count(into, count);
        }

        for end in 0..2 {
            into.push(b'\t');
            let Extent(ends) = if kind == Kind::Number { &self.numbers } else { &self.times };
            match (kind, &extent.0, ends) {
                (Kind::Text, Some(texts), _) => Escape::All.write(&texts[end], into),
                (Kind::Time(_), Some(texts), _) if !self.is_no_date => {
                    into.extend_from_slice(&texts[end])
                }
                (Kind::Number | Kind::Time(_), _, Some(ends)) => {
                    Type::plain(kind).write_value(&ends[end], into)
                }
                _ => {}
            }
        }

        into.push(b'\t');
        if kind == Kind::Number {
            self.sum.divided_by(&Decimal::from(*count)).write(into);
        }
    }

    fn type_of_column(&self) -> (&'static str, Kind) {
        match self {
            _ if self.values.count == 0 && self.voids.count == 0 => ("empty", Kind::Text),
            _ if self.values.count == 0 => ("text", Kind::Text),
            Summary { is_no_time: false, .. } => ("time", Kind::Time(None)),
            Summary { is_no_number: true, .. } => ("text", Kind::Text),
            Summary { is_no_integer: true, .. } => ("number", Kind::Number),
            _ => ("integer", Kind::Number),
        }
    }
}
