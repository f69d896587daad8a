//! `LO..HI`.

use std::str::FromStr;

use record::Decimal;

#[derive(Clone)]
pub struct Range {
    pub low: Decimal,
    pub high: Decimal,
}

impl FromStr for Range {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Range, Self::Err> {
        let number = |text: &str| Decimal::parse(text.as_bytes(), b'.').ok();
        let ends = text.split_once("..").and_then(|(low, high)| number(low).zip(number(high)));
        let (low, high) = ends
            .filter(|(low, high)| low <= high)
            .ok_or("a range is two numbers, the lower first, such as 1..10000")?;
        Ok(Range { low, high })
    }
}
