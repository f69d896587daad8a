//! How much of each row a parser must cut into fields.

/// The fields that the caller of a parser will look at. A parser may give more, but no fewer.
///
/// This is an argument of each call and no part of a parser's state, so that what one caller leaves
/// out is never missing for the next. A header, for one, is always cut whole.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    All,
    /// This many fields from the left. What follows them may be left out, or left as one field, so
    /// a row's width tells only whether it has that many.
    First(usize),
    /// All fields, of which only this many from the left will be read for their values.
    DecodedFirst(usize),
}

impl Wanted {
    pub const NONE: Wanted = Wanted::First(0);

    /// The number of fields after which a parser may stop.
    #[inline]
    pub fn limit(self) -> usize {
        match self {
            Wanted::All | Wanted::DecodedFirst(_) => usize::MAX,
            Wanted::First(count) => count,
        }
    }
}
