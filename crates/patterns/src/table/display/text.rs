//! The text of a cell as a terminal shows it.

use std::fmt::Write;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// Stands for what has been cut off. It is one column wide.
const ELLIPSIS: char = '…';

/// Replaces `shown` by the cell with an escape for all that could drive a terminal, break the line
/// or turn it around, and for each byte that is not UTF-8.
pub fn show(cell: &[u8], shown: &mut String) {
    shown.clear();
    for chunk in cell.utf8_chunks() {
        for character in chunk.valid().chars() {
            if character.is_control() || steers_layout(character) {
                shown.extend(character.escape_default());
            } else {
                shown.push(character);
            }
        }
        let _ = write!(shown, "{}", chunk.invalid().escape_ascii());
    }
}

/// Whether it is one of Unicode's separators of lines, or one of its controls of direction.
fn steers_layout(character: char) -> bool {
    matches!(character, '\u{061c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The number of a terminal's columns that a text from [`show`] takes.
pub fn width(shown: &str) -> usize {
    if shown.is_ascii() { shown.len() } else { shown.width() }
}

/// The width that a number needs for its whole part, two significant digits of its fraction and an
/// ellipsis. One with an exponent needs all of its own.
pub fn short_number_width(number: &str) -> usize {
    match number.split_once('.') {
        Some((_, fraction)) if fraction.bytes().all(|byte| byte.is_ascii_digit()) => {
            let significant = fraction.trim_start_matches('0').len();
            number.len() - significant.saturating_sub("12".len() + 1)
        }
        _ => width(number),
    }
}

/// Cuts the text between two graphemes so that it takes at most `room`, and returns its width.
pub fn cut(shown: &mut String, room: usize) -> usize {
    let whole = width(shown);
    if whole <= room {
        return whole;
    }
    shown.truncate(fitting_len(shown, room.saturating_sub(1)));
    shown.push(ELLIPSIS);
    width(shown)
}

/// The length of the longest start of a text that takes at most `room`, and ends between graphemes.
pub fn fitting_len(shown: &str, room: usize) -> usize {
    let mut used = 0;
    let fits = |grapheme: &&str| {
        used += width(grapheme);
        used <= room
    };
    shown.graphemes(true).take_while(fits).map(str::len).sum()
}
