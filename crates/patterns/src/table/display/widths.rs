//! Shares the width of a terminal among the columns of a table.

/// The spaces between two columns.
pub const GAP: usize = 2;

/// A column is rather left out than cut to less than this.
const MIN_CUT_WIDTH: usize = 8;

/// What one column asks for.
#[derive(Clone, Copy, Default)]
pub struct Demand {
    /// The width of its widest cell or of its name.
    pub whole: usize,
    /// The width of its widest number, which is never cut to make room.
    pub firm: usize,
}

impl Demand {
    /// Its width if no text may be wider than `limit`.
    fn within(self, limit: usize) -> usize {
        self.whole.min(limit.max(self.firm))
    }
}

/// The widths of as many of the first columns as fit in `room`, but of `least` in any case.
///
/// This is max-min fairness: narrow columns stay whole, and wide ones are all cut to one limit.
pub fn share(demands: &[Demand], room: usize, least: usize) -> Vec<usize> {
    let total = |demands: &[Demand], limit| {
        demands.iter().map(|demand| demand.within(limit) + GAP).sum::<usize>().saturating_sub(GAP)
    };
    let mut count = demands.len().min(room.max(least));
    while count > least.max(1) && total(&demands[..count], MIN_CUT_WIDTH) > room {
        count -= 1;
    }
    let shown = &demands[..count];
    let limit = (MIN_CUT_WIDTH..=room).rfind(|&limit| total(shown, limit) <= room);
    shown
        .iter()
        .map(|demand| demand.within(limit.unwrap_or(0).max(MIN_CUT_WIDTH)).min(room))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_texts_are_cut_before_a_column_is_left_out() {
        let text = |whole| Demand { whole, firm: 0 };
        let demands = [text(3), text(50), Demand { whole: 12, firm: 12 }, text(30)];
        assert_eq!(share(&demands, 200, 0), [3, 50, 12, 30]);
        assert_eq!(share(&demands, 61, 0), [3, 20, 12, 20]);
        assert_eq!(share(&demands, 30, 0), [3, 11, 12]);
        assert_eq!(share(&demands, 30, 4), [3, 8, 12, 8]);
        assert_eq!(share(&demands[1..], 5, 0), [5]);
    }
}
