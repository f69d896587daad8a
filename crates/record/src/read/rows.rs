//! Rows as a pattern sees them: one by one, or many at once and a column at a time.
//!
//! Both are views of a batch, and copy nothing. [`super::edges`] draws what they point at.

use std::iter::Peekable;
use std::ops::Range;
use std::rc::Rc;

use super::decoded::{Decoded, DerivedNumbers, NewColumn};
use super::edges::{Arrangement, Place};
use super::fixed::FixedPoint;
pub use super::mask::BATCH;
use crate::value::span::{Span, Spans, bytes_of};

/// Some rows of one block, in their order. They need not be neighbours.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub(crate) text: &'a [u8],
    /// The edges of all of the block's rows.
    pub(crate) edges: &'a [u32],
    pub(crate) arrangement: Arrangement,
    /// For each row, the index of its first edge.
    pub(crate) starts: &'a [u32],
    /// For each row, the index at which the block's next row starts. It is as long as `starts`.
    pub(crate) ends: &'a [u32],
    /// The derived columns so far. The first of these rows has this index in each of them.
    pub(crate) derived: &'a [DerivedValues<'a>],
    pub(crate) first_derived: usize,
    /// What is kept for just these rows, and so for no slice of them.
    pub(crate) decoded: Option<&'a Decoded>,
}

/// The values of one derived column in some rows.
#[derive(Clone, Copy)]
pub(crate) struct DerivedValues<'a> {
    pub column: NewColumn<'a>,
    /// For each row, twice the index of its value. That is where the value starts among the
    /// column's flattened spans, which can so stand in for edges.
    pub anchors: &'a [u32],
    /// Whether the first row has the first value, the second the next, and so on.
    pub is_in_order: bool,
}

impl DerivedValues<'_> {
    /// Those of the rows, if the column has not been turned into text.
    pub fn numbers(&self) -> Option<Rc<FixedPoint>> {
        let NewColumn::Numbers(DerivedNumbers { numbers, .. }) = self.column else { return None };
        if self.is_in_order {
            return Some(Rc::clone(numbers));
        }
        Some(Rc::new(numbers.of_rows(self.anchors.iter().map(|&anchor| anchor as usize / 2))))
    }
}

impl<'a> Rows<'a> {
    pub const NONE: Rows<'static> = Rows {
        text: &[],
        edges: &[],
        arrangement: Arrangement::Shared,
        starts: &[],
        ends: &[],
        derived: &[],
        first_derived: 0,
        decoded: None,
    };

    #[inline]
    pub fn count(&self) -> usize {
        self.starts.len()
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Row<'a> {
        let Rows { text, arrangement, derived, .. } = *self;
        let index_in_derived = self.first_derived + index;
        let start = self.starts[index] as usize;
        let end = self.ends[index] as usize;
        match arrangement {
            Arrangement::Shared | Arrangement::Wrapped => {
                // The next row's first edge ends this row's last field.
                let edges = &self.edges[start..end + 1];
                let line = arrangement.line(text, edges[0], edges[edges.len() - 1]);
                Row { text, edges, arrangement, line, derived, index_in_derived }
            }
            Arrangement::Paired => {
                let (line, edges) = self.edges[start..end].split_at(2);
                let line = arrangement.line(text, line[0], line[1]);
                Row { text, edges, arrangement, line, derived, index_in_derived }
            }
        }
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Row<'a>> {
        (0..self.count()).map(
            #[inline(always)]
            move |index| self.get(index),
        )
    }

    #[inline]
    pub fn slice(&self, range: Range<usize>) -> Rows<'a> {
        let first_derived = self.first_derived + range.start;
        Rows {
            starts: &self.starts[range.clone()],
            ends: &self.ends[range],
            first_derived,
            decoded: None,
            ..*self
        }
    }

    /// The values that these rows have in each derived column.
    pub(crate) fn derived(&self) -> impl Iterator<Item = DerivedValues<'a>> {
        (0..self.derived.len()).map(|index| self.derived_at(index))
    }

    #[inline]
    pub(crate) fn derived_at(&self, index: usize) -> DerivedValues<'a> {
        let values = self.derived[index];
        let anchors = &values.anchors[self.first_derived..][..self.count()];
        DerivedValues {
            anchors,
            is_in_order: values.is_in_order && self.first_derived == 0,
            ..values
        }
    }

    pub(crate) fn with_derived(self, derived: &'a [DerivedValues<'a>]) -> Rows<'a> {
        Rows { derived, first_derived: 0, ..self }
    }

    /// The least [width](Row::width) of any row.
    #[inline]
    pub fn narrowest(&self) -> usize {
        self.width_of(self.edge_counts().fold(i32::MAX, i32::min))
    }

    /// The greatest [width](Row::width) of any row.
    #[inline]
    pub fn widest(&self) -> usize {
        self.width_of(self.edge_counts().fold(1, i32::max))
    }

    /// The counts are signed because baseline x86-64 has no vector comparison of unsigned words.
    #[inline(always)]
    fn edge_counts(&self) -> impl Iterator<Item = i32> {
        self.starts.iter().zip(self.ends).map(|(start, end)| (end - start) as i32)
    }

    #[inline(always)]
    fn width_of(&self, edge_count: i32) -> usize {
        let of_fields =
            (edge_count as usize).saturating_sub(self.arrangement.edges_before_fields());
        self.arrangement.fields_of(of_fields)
    }

    /// The text that the [spans](Self::spans) of a field point into.
    #[inline(always)]
    pub(crate) fn text_at(&self, place: Place) -> &'a [u8] {
        match place {
            Place::At(_) | Place::Last => self.text,
            Place::Derived(index) => self.derived[index].column.texts().text,
        }
    }

    /// Where one field lies in each row. Every row must have that field.
    #[inline(always)]
    pub(crate) fn spans(&self, place: Place) -> impl Iterator<Item = Span> + use<'a> {
        let text = self.text;
        let arrangement =
            if let Place::Derived(_) = place { Arrangement::Paired } else { self.arrangement };
        self.wrapped_spans(place).map(move |[start, end]| arrangement.field(text, start, end + 1))
    }

    /// As [`Self::spans`], but with any quotes that wrap a field, and any CR after it. That saves
    /// the work of looking for them.
    #[inline(always)]
    pub(crate) fn wrapped_spans(&self, place: Place) -> impl Iterator<Item = Span> + use<'a> {
        let Rows { mut edges, arrangement, .. } = *self;
        // The field's first edge is at the same distance from each row's start, or from its end.
        // That leaves no branch in the loop.
        let (anchors, distance) = match place {
            Place::At(index) => {
                let before = arrangement.edges_before_fields() + arrangement.edges_of(index);
                (self.starts, before as i32)
            }
            Place::Last => (self.ends, -(arrangement.edges_of(1) as i32)),
            Place::Derived(index) => {
                let values = self.derived_at(index);
                edges = values.column.texts().spans.as_flattened();
                (values.anchors, 0)
            }
        };
        // An edge lies one byte beyond a field's end, where a derived value has that end itself.
        let delimiter_len = u32::from(!matches!(place, Place::Derived(_)));
        anchors.iter().map(move |anchor| {
            let first = anchor.wrapping_add_signed(distance) as usize;
            let pair = &edges[first..first + 2];
            [pair[0], pair[1] - delimiter_len]
        })
    }

    /// Where each row's line lies.
    #[inline(always)]
    pub(crate) fn line_spans(&self) -> impl Iterator<Item = Span> + use<'a> {
        let Rows { text, edges, arrangement, .. } = *self;
        // A line is ended by the next row's first edge, or else by the second edge of its own row.
        let (anchors, distance) = match arrangement {
            Arrangement::Shared | Arrangement::Wrapped => (self.ends, 0),
            Arrangement::Paired => (self.starts, 1),
        };
        self.starts.iter().zip(anchors).map(move |(&start, &anchor)| {
            arrangement.line(text, edges[start as usize], edges[anchor as usize + distance])
        })
    }

    /// The start of each line and the end of the last, if the rows are neighbours that were not cut.
    #[inline]
    pub(crate) fn edges_of_uncut_lines(&self) -> Option<&'a [u32]> {
        if self.arrangement != Arrangement::Shared {
            return None;
        }
        let edges = &self.edges[*self.starts.first()? as usize..=*self.ends.last()? as usize];
        (edges.len() == self.count() + 1).then_some(edges)
    }

    /// The first byte of each row's line. For an empty line that is its line break.
    #[inline(always)]
    pub(crate) fn first_bytes(&self) -> impl Iterator<Item = u8> {
        self.starts.iter().map(|&start| self.text[self.edges[start as usize] as usize])
    }
}

/// One record. Its fields have their true bytes, free of quotes and escapes.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    text: &'a [u8],
    /// The edges of this row's fields alone.
    edges: &'a [u32],
    arrangement: Arrangement,
    line: Span,
    derived: &'a [DerivedValues<'a>],
    index_in_derived: usize,
}

impl<'a> Row<'a> {
    /// The number of fields that the row was cut into.
    ///
    /// That is the number in the input only in TSV and CSV, and only after
    /// [`want_all_fields`](crate::Reader::want_all_fields). Otherwise a parser may stop after the
    /// last column that is bound, and a JSON row has a field for each path that is bound.
    #[inline]
    pub fn width(&self) -> usize {
        match self.arrangement {
            Arrangement::Shared | Arrangement::Wrapped => self.edges.len() - 1,
            Arrangement::Paired => self.edges.len() / 2,
        }
    }

    /// The field at this index, counted from 0.
    #[inline]
    pub fn field(&self, index: usize) -> &'a [u8] {
        bytes_of(self.text, self.span(index))
    }

    pub fn fields(self) -> impl Iterator<Item = &'a [u8]> {
        (0..self.width()).map(move |index| self.field(index))
    }

    /// Where each field lies in the [text](Self::text).
    #[inline(always)]
    pub(crate) fn spans(&self) -> impl Iterator<Item = Span> {
        let Row { text, edges, arrangement, .. } = *self;
        edges.array_windows().step_by(arrangement.edges_of(1)).map(
            #[inline(always)]
            move |&[edge, next_edge]| arrangement.field(text, edge, next_edge),
        )
    }

    /// Writes the [paired](Arrangement::Paired) edges of each field. The row must have shared ones.
    #[inline(always)]
    pub(crate) fn write_pairs(&self, into: &mut [[u32; 2]]) {
        for (pair, &[edge, next_edge]) in into.iter_mut().zip(self.edges.array_windows()) {
            let is_quoted = self.may_have_quotes() && self.text[edge as usize] == b'"';
            *pair = [edge + u32::from(is_quoted), next_edge - u32::from(is_quoted)];
        }
        // Only the last field can have the CR of a CRLF after it.
        if let [.., [_, beyond_end]] = into {
            *beyond_end = self.span(self.width() - 1)[1] + 1;
        }
    }

    /// The next field that holds any of these ascending `positions`, which are taken off: its index,
    /// and where it lies with any quotes that wrap it. The row must have shared edges.
    #[inline]
    pub(crate) fn next_field_at(
        &self,
        positions: &mut Peekable<impl Iterator<Item = usize>>,
    ) -> Option<(usize, Range<usize>)> {
        let position = positions.next_if(|&at| at < self.line_range().end)?;
        let index = self.edges.partition_point(|&edge| edge as usize <= position) - 1;
        let [start, end] =
            self.arrangement.line(self.text, self.edges[index], self.edges[index + 1]);
        while positions.next_if(|&at| at < end as usize).is_some() {}
        Some((index, start as usize..end as usize))
    }

    /// The position of each delimiter in the line, if the fields stand there side by side.
    #[inline(always)]
    pub(crate) fn delimiter_positions(&self) -> Option<impl Iterator<Item = usize> + Clone> {
        let [first, inner @ .., _] = self.edges else { return None };
        let positions = inner.iter().map(move |edge| (edge - first - 1) as usize);
        (self.arrangement != Arrangement::Paired).then_some(positions)
    }

    /// Whether a quote in the line may be no part of a field.
    #[inline(always)]
    pub(crate) fn may_have_quotes(&self) -> bool {
        self.arrangement == Arrangement::Wrapped
    }

    /// The row as it stands in the input, without its line break.
    #[inline]
    pub fn line(&self) -> &'a [u8] {
        bytes_of(self.text, self.line)
    }

    /// The text of the whole block, for code that reads a window beyond a field's end.
    #[inline(always)]
    pub(crate) fn text(&self) -> &'a [u8] {
        self.text
    }

    /// The text that holds the field at `place`, and where in it the field lies.
    #[inline(always)]
    pub(crate) fn piece(&self, place: Place) -> (&'a [u8], Span) {
        let index = match place {
            Place::At(index) => index,
            Place::Last => self.width() - 1,
            Place::Derived(index) => {
                let DerivedValues { column, anchors, .. } = self.derived[index];
                let Spans { text, spans } = column.texts();
                return (text, spans[anchors[self.index_in_derived] as usize / 2]);
            }
        };
        (self.text, self.span(index))
    }

    /// Where the field at this index lies in the [text](Self::text).
    #[inline(always)]
    pub(crate) fn span(&self, index: usize) -> Span {
        let first = self.arrangement.edges_of(index);
        self.arrangement.field(self.text, self.edges[first], self.edges[first + 1])
    }

    /// Where the line lies in the [text](Self::text).
    #[inline]
    pub(crate) fn line_range(&self) -> Range<usize> {
        let [start, end] = self.line;
        start as usize..end as usize
    }
}
