//! Where a value ends that may hold its own separator, as the path does in `/a?ids=1,2,200`.
//!
//! Take the run of values that the same separator parts. If the loose value holds one, all later
//! values of the run shift, and the last of them is left with a separator to spare. The loose value
//! then grows, one separator at a time, until the later ones look right.

use bstr::ByteSlice;

use super::ending::{Ending, cut_before};
use super::piece::Form;
use super::slot::{Slot, is_ip_address};

/// The most separators that one value may hold. Each costs a pass over the rest of the line.
const MAX_SEPARATORS: usize = 100;

/// What the later values of a run look like, for one guess at where the loose value ends.
enum Verdict {
    /// The line ends before the run does.
    CutOff,
    /// The run has no separator to spare, so no longer guess can be right.
    Exact {
        looks_right: bool,
    },
    /// A status, a time or a request stands in its place, so any shift starts further on.
    Anchored,
    /// The last value has a separator to spare, which may well be its own.
    SpareInLast,
    Shifted,
    /// There is a separator to spare, and another loose value could be the one that holds it.
    Ambiguous,
}

/// The length of the loose value at the start of `rest`, or `None` if the line does not settle it.
pub fn length(slot: &Slot, later: &[Slot], rest: &[u8]) -> Option<usize> {
    let Ending::BeforeNext(start) = slot.ending else { return grow(slot, later, rest) };
    // Neighbours with no text between grow as one value.
    let last = later.iter().position(|slot| !matches!(slot.ending, Ending::BeforeNext(_)))?;
    let len = grow(&later[last], &later[last + 1..], rest)?;
    Some(cut_before(start, &rest[..len]))
}

fn grow(loose: &Slot, later: &[Slot], rest: &[u8]) -> Option<usize> {
    let mut len = loose.least_length(rest)?;
    for guess in 0..=MAX_SEPARATORS {
        let after = rest.get(len + loose.separator.len()..).unwrap_or_default();
        match judge(loose, later, after) {
            // With no separator to spare, an odd value is the log's own and was not shifted.
            Verdict::CutOff | Verdict::Exact { .. } if guess == 0 => return Some(len),
            Verdict::Anchored | Verdict::Exact { looks_right: true } => return Some(len),
            Verdict::SpareInLast if !may_go_on(loose, &rest[..len], after) => return Some(len),
            Verdict::Shifted => len += loose.separator.len() + loose.least_length(after)?,
            _ => return None,
        }
    }
    None
}

/// Looks at the values in `rest`, which follows a guess at the value of `loose`.
fn judge(loose: &Slot, later: &[Slot], mut rest: &[u8]) -> Verdict {
    let separator = &loose.separator[..];
    let mut looks_right = true;
    let mut is_anchored = false;
    let mut has_rival = false;
    for slot in later {
        let is_in_run = slot.separator == separator;
        if is_in_run && slot.is_loose {
            if is_anchored && looks_right {
                return Verdict::Anchored;
            }
            has_rival |= !is_anchored;
        }
        let Some(len) = slot.least_length(rest) else {
            // A request that starts one word early has no end either.
            if looks_right && slot.variable.form != Form::Request {
                return Verdict::CutOff;
            }
            break;
        };
        let value = rest[..len].trim_ascii_end();
        looks_right &= slot.admits(value);
        is_anchored |= !has_rival && value != b"-" && is_anchor(slot, loose);
        if is_in_run {
            rest = rest.get(len + slot.suffix.len()..).unwrap_or_default();
        } else if !value.windows(separator.len()).any(|text| text == separator) {
            return Verdict::Exact { looks_right };
        } else if looks_right && (is_anchored || slot.variable.is_ignored()) {
            return Verdict::Anchored;
        } else if looks_right && !has_rival {
            return Verdict::SpareInLast;
        } else {
            break;
        }
    }
    if has_rival { Verdict::Ambiguous } else { Verdict::Shifted }
}

/// Whether a value that looks right in this slot is unlikely to be a piece of the loose one.
fn is_anchor(slot: &Slot, loose: &Slot) -> bool {
    match slot.variable.form {
        Form::Request => true,
        Form::Time(_) => slot.variable.form.is_standard_time(),
        Form::Status => loose.variable.form != Form::Numbers,
        Form::Number => loose.variable.name == "http_user_agent",
        _ => false,
    }
}

/// Whether there is good reason to think that `value` goes on in the text `after` its separator.
fn may_go_on(loose: &Slot, value: &[u8], after: &[u8]) -> bool {
    let ends_in_start_of_ipv6 = || {
        let last_item = value.rsplit_str(" ").next().unwrap_or_default();
        last_item.iter().all(|&byte| byte.is_ascii_hexdigit() || byte == b':')
    };
    match (&loose.variable.form, &loose.separator[..]) {
        (Form::Numbers | Form::Addresses, b", " | b" : ") => true,
        (Form::Addresses, b",") => after.split_str(",").next().is_some_and(is_ip_address),
        (_, b":") if loose.variable.name == "upstream_addr" => value != b"-",
        (Form::Address | Form::Addresses, b":") => ends_in_start_of_ipv6(),
        (Form::Url, b":") => after.starts_with(b"//"),
        (_, b" " | b", ") => loose.variable.name == "http_user_agent" && value != b"-",
        _ => false,
    }
}
