//! Shares the width of a terminal among the columns of a table.

/// The spaces between two columns.
pub const GAP: usize = 2;

/// A column is rather left out than cut to less than this.
const MIN_CUT_WIDTH: usize = 8;

/// What one column asks for.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Demand {
    /// The width of its widest cell or of its name.
    pub whole: usize,
    /// The width of its widest number, which is cut only if that lets all columns fit.
    pub firm: usize,
    /// What is then left of that width, which is all but a long fraction unless lines wrap.
    pub least: usize,
}

impl Demand {
    /// Makes it ask for at least as much as `other`. Returns whether that has changed it.
    pub fn grow_to(&mut self, other: Demand) -> bool {
        let grown = Demand {
            whole: self.whole.max(other.whole),
            firm: self.firm.max(other.firm),
            least: self.least.max(other.least),
        };
        std::mem::replace(self, grown) != grown
    }

    /// What it asks for once any long fraction is cut.
    fn without_fraction(self) -> Demand {
        if self.least == self.firm {
            return self;
        }
        Demand { whole: self.whole.min(self.least.max(MIN_CUT_WIDTH)), firm: self.least, ..self }
    }

    /// Its width if no text may be wider than `limit`.
    fn within(self, limit: usize) -> usize {
        self.whole.min(limit.max(self.firm))
    }
}

/// The widths of as many of the first columns as fit in `room`, but of `least` in any case.
pub fn share(demands: &[Demand], room: usize, least: usize) -> Vec<usize> {
    let widths = share_fairly(demands, room, 0);
    if widths.len() == demands.len() {
        return widths;
    }
    let yielding: Vec<_> = demands.iter().map(|demand| demand.without_fraction()).collect();
    let widths = share_fairly(&yielding, room, 0);
    if widths.len() == demands.len() { widths } else { share_fairly(demands, room, least) }
}

/// This is max-min fairness: narrow columns stay whole, and wide ones are all cut to one limit.
fn share_fairly(demands: &[Demand], room: usize, least: usize) -> Vec<usize> {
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
        let text = |whole| Demand { whole, ..Demand::default() };
        let demands = [text(3), text(50), Demand { whole: 12, firm: 12, least: 12 }, text(30)];
        assert_eq!(share(&demands, 200, 0), [3, 50, 12, 30]);
        assert_eq!(share(&demands, 61, 0), [3, 20, 12, 20]);
        assert_eq!(share(&demands, 30, 0), [3, 11, 12]);
        assert_eq!(share(&demands, 30, 4), [3, 8, 12, 8]);
        assert_eq!(share(&demands[1..], 5, 0), [5]);
    }

    #[test]
    fn a_long_fraction_is_cut_only_if_all_columns_then_fit() {
        let text = Demand { whole: 20, ..Demand::default() };
        let demands = [text, Demand { whole: 17, firm: 17, least: 5 }, text];
        assert_eq!(share(&demands, 40, 0), [9, 17, 9]);
        assert_eq!(share(&demands, 34, 0), [11, 8, 11]);
        assert_eq!(share(&demands, 27, 0), [8, 17]);
    }
}
