//! Java's conversions between bytes, strings, doubles and patterns, which show in Hadoop's results.

pub use protocol::java::string;

/// Java's `String.hashCode`, which works on UTF-16 code units.
pub fn hash_code(text: &str) -> i32 {
    text.encode_utf16().fold(0, |hash: i32, unit| hash.wrapping_mul(31).wrapping_add(unit.into()))
}

/// Java's `String.trim`, which takes off control characters too.
pub fn trim(text: &str) -> &str {
    text.trim_matches(|c| c <= ' ')
}

/// Java's `Double.parseDouble`, without its hexadecimal form.
pub fn parse_double(text: &str) -> Option<f64> {
    let text = trim(text);
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if unsigned.starts_with(char::is_alphabetic) {
        // Rust would also take `inf`, and any of these words in another case.
        return if matches!(unsigned, "NaN" | "Infinity") { text.parse().ok() } else { None };
    }
    let without_type_suffix = text.strip_suffix(['f', 'F', 'd', 'D']).unwrap_or(text);
    without_type_suffix.parse().ok()
}

/// Java's `Double.toString`, which gives `0.001`, `12.0`, `1.0E7` and `Infinity`.
pub fn print_double(value: f64) -> String {
    if value == 0.0 || (1e-3..1e7).contains(&value.abs()) {
        return format!("{value:.*}", decimals(&value.to_string()));
    }
    match format!("{value:e}").split_once('e') {
        Some((digits, _exponent)) => format!("{value:.*E}", decimals(digits)),
        // Only NaN and the infinities have no exponent.
        None => value.to_string().replace("inf", "Infinity"),
    }
}

/// How many decimals Java prints, given the shortest digits. Printing again with that many rounds a
/// tie to the even digit, as Java does, where the shortest digits round it up.
fn decimals(shortest: &str) -> usize {
    shortest.split_once('.').map_or(1, |(_whole, fraction)| fraction.len())
}

/// A regular expression of Java's as one of ours. Java's dot matches none of its five line endings.
pub fn pattern(text: &str) -> String {
    let mut pattern = String::new();
    let mut open_classes = 0usize;
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        if character == '.' && open_classes == 0 {
            pattern += r"[^\n\r\u{85}\u{2028}\u{2029}]";
            continue;
        }
        pattern.push(character);
        match character {
            '\\' => pattern.extend(characters.next()),
            '[' => open_classes += 1,
            ']' => open_classes = open_classes.saturating_sub(1),
            _ => {}
        }
    }
    pattern
}
