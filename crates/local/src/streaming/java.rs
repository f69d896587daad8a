//! Java's conversions between bytes, strings and doubles, which show in Hadoop's results.

use std::borrow::Cow;

/// The string that Java decodes `bytes` to. It differs from Rust's lossy decoding only in taking
/// an encoded surrogate for one bad character rather than three.
#[inline]
pub fn string(mut bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return Cow::Borrowed(text);
    }
    let mut text = String::with_capacity(2 * bytes.len());
    while let Some(chunk) = bytes.utf8_chunks().next() {
        text += chunk.valid();
        bytes = &bytes[chunk.valid().len()..];
        let bad = match bytes {
            [0xED, 0xA0..=0xBF, 0x80..=0xBF, ..] => 3,
            [0xED, 0xA0..=0xBF, ..] => 2,
            _ => chunk.invalid().len(),
        };
        text.extend((bad > 0).then_some(char::REPLACEMENT_CHARACTER));
        bytes = &bytes[bad..];
    }
    Cow::Owned(text)
}

/// `Double.parseDouble`, less its hexadecimal form.
pub fn parse_double(text: &str) -> Option<f64> {
    let text = text.trim_matches(|c| c <= ' ');
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    match unsigned {
        "NaN" | "Infinity" => text.parse().ok(),
        _ if unsigned.starts_with(char::is_alphabetic) => None,
        _ => text.strip_suffix(['f', 'F', 'd', 'D']).unwrap_or(text).parse().ok(),
    }
}

/// `Double.toString`.
pub fn print_double(value: f64) -> String {
    let with_point =
        |digits: &str| if digits.contains('.') { digits.to_owned() } else { format!("{digits}.0") };
    if value == 0.0 || (1e-3..1e7).contains(&value.abs()) {
        return with_point(&value.to_string());
    }
    match format!("{value:e}").split_once('e') {
        Some((digits, exponent)) => format!("{}E{exponent}", with_point(digits)),
        None => value.to_string().replace("inf", "Infinity"),
    }
}
