//! The value of a `--range` flag, which is written `LO..HI`.

use std::str::FromStr;

use record::Decimal;

/// The numbers from `low` to `high`, both included. `low` is never above `high`.
#[derive(Clone)]
pub struct Range {
    pub low: Decimal,
    pub high: Decimal,
}

impl FromStr for Range {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Range, Self::Err> {
        const EXPECTED: &str = "a range is two numbers, the lower first, such as 1..10000";
        let parse = |end: &str| Decimal::parse(end.as_bytes(), b'.').map_err(|_| EXPECTED);
        let (low, high) = text.split_once("..").ok_or(EXPECTED)?;
        let range = Range { low: parse(low)?, high: parse(high)? };
        if range.low > range.high {
            return Err(EXPECTED);
        }
        Ok(range)
    }
}
