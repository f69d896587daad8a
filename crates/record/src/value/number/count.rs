//! Counts as Tabmill's own executables pass them to each other: digits alone.

/// Returns `None` for anything but digits, and for a count that would overflow.
#[inline]
pub fn parse_count(text: &[u8]) -> Option<u64> {
    if text.is_empty() {
        return None;
    }
    let mut count = 0u64;
    for &byte in text {
        let digit = char::from(byte).to_digit(10)?;
        count = count.checked_mul(10)?.checked_add(digit.into())?;
    }
    Some(count)
}

#[inline]
pub fn push_count(into: &mut Vec<u8>, count: u64) {
    // Most counts have one digit, and a push is much cheaper than a copy of unknown length.
    if count < 10 {
        into.push(b'0' + count as u8);
    } else {
        into.extend_from_slice(itoa::Buffer::new().format(count).as_bytes());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_never_wrap() {
        assert_eq!(parse_count(b"18446744073709551615"), Some(u64::MAX));
        for text in ["18446744073709551616", "", "-1", "1.0"] {
            assert_eq!(parse_count(text.as_bytes()), None);
        }
    }
}
