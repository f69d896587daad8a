//! Sizes, as Hadoop's shell prints them.

const PREFIXES: [char; 6] = ['K', 'M', 'G', 'T', 'P', 'E'];

/// The digits of a number, or if `is_for_humans` a text such as `1.5 K`.
pub fn size(bytes: u64, is_for_humans: bool) -> String {
    if !is_for_humans || bytes < 1024 {
        return bytes.to_string();
    }
    let power = bytes.ilog(1024);
    let unit = 1024u64.pow(power);
    let prefix = PREFIXES[power as usize - 1];
    if bytes.is_multiple_of(unit) {
        return format!("{} {prefix}", bytes / unit);
    }
    // Java rounds a half up, where Rust's formatting would round it to even.
    let tenths = (u128::from(bytes) * 10 + u128::from(unit / 2)) / u128::from(unit);
    if tenths == 10240 {
        return format!("1.0 {}", PREFIXES[power as usize]);
    }
    format!("{}.{} {prefix}", tenths / 10, tenths % 10)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_size_has_a_decimal_unless_it_is_exact() {
        let sizes = [1023, 1024, 1025, 1280, 1048575, 5 << 30, u64::MAX];
        let texts = sizes.map(|bytes| super::size(bytes, true));
        assert_eq!(texts, ["1023", "1 K", "1.0 K", "1.3 K", "1.0 M", "5 G", "16.0 E"]);
    }
}
