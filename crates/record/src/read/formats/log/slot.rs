//! One variable's place in a line, with the fixed text after it.

use std::net::IpAddr;

use bstr::ByteSlice;

use super::columns::REQUEST_COLUMNS;
use super::ending::{Ending, JOINTS, is_method};
use super::piece::{Form, ISO_TIME, LOCAL_TIME, Variable};

pub struct Slot {
    pub variable: Variable,
    pub content: Content,
    /// The fixed text up to the next variable.
    pub suffix: Vec<u8>,
    /// The next fixed text, which is the suffix unless another variable follows directly.
    pub separator: Vec<u8>,
    pub ending: Ending,
    /// Whether the value may hold its separator, so that only later values show where it ends.
    pub is_loose: bool,
}

/// What the value of a variable becomes.
#[derive(Clone, Copy)]
pub enum Content {
    /// No column, since its name starts with `_`.
    Ignored,
    Column,
    /// The three columns of a request line.
    Request,
}

impl Content {
    #[inline]
    pub fn column_count(self) -> usize {
        match self {
            Content::Ignored => 0,
            Content::Column => 1,
            Content::Request => REQUEST_COLUMNS.len(),
        }
    }
}

impl Slot {
    pub fn new(variable: Variable, suffix: Vec<u8>) -> Slot {
        let content = match variable.form {
            Form::Request => Content::Request,
            _ if variable.is_ignored() => Content::Ignored,
            _ => Content::Column,
        };
        let ending = Ending::new(&variable.form, &suffix);
        let is_loose = may_hold(&variable.form, &suffix);
        Slot { variable, content, separator: suffix.clone(), suffix, ending, is_loose }
    }

    /// Makes the value end at `start`, the first byte of a neighbour that has this separator.
    pub fn end_before(&mut self, start: u8, separator: Vec<u8>) {
        self.ending = Ending::BeforeNext(start);
        self.is_loose = may_hold(&self.variable.form, &separator);
        self.separator = separator;
    }

    /// The length of the value at the start of `rest`. A loose one may be longer than this.
    pub fn least_length(&self, rest: &[u8]) -> Option<usize> {
        self.ending.find(rest, &self.separator)
    }

    /// Whether a server could have written this value here.
    pub fn admits(&self, value: &[u8]) -> bool {
        let lacks = |bytes: &str| value.find_byteset(bytes).is_none();
        match self.variable.form {
            _ if value == b"-" => true,
            Form::Status => value.len() == 3 && value.iter().all(u8::is_ascii_digit),
            Form::Number => is_number(value),
            Form::Numbers => items(value).all(is_number),
            Form::Word => lacks(" \t,:;|"),
            Form::Address => lacks(" \t,;|"),
            Form::Addresses => items(value).all(|item| !item.contains(&b' ')),
            Form::Url => lacks(" "),
            Form::Time(ref format) if format == LOCAL_TIME => matches!(value, [_, _, b'/', ..]),
            Form::Time(ref format) if format == ISO_TIME => matches!(value, [_, _, _, _, b'-', ..]),
            Form::Request => value.split_str(" ").next().is_some_and(is_method),
            Form::Unknown | Form::Text | Form::Time(_) => true,
        }
    }
}

/// A `-` and an empty text pass too, since servers write them for no value.
fn is_number(text: &[u8]) -> bool {
    let is_digits = |part: &[u8]| part.iter().all(u8::is_ascii_digit);
    text == b"-" || text.splitn_str(2, ".").all(is_digits)
}

pub fn is_ip_address(value: &[u8]) -> bool {
    value.to_str().is_ok_and(|text| text.parse::<IpAddr>().is_ok())
}

fn items(list: &[u8]) -> impl Iterator<Item = &[u8]> {
    list.split_str(JOINTS[0]).flat_map(|group| group.split_str(JOINTS[1]))
}

/// Whether a value of this form is likely to hold a separator that its [`Ending`] would stop at.
/// Servers escape quotes and tabs, and longer texts are too rare in a value to look for.
fn may_hold(form: &Form, separator: &[u8]) -> bool {
    matches!(
        (form, separator),
        (Form::Text, b" " | b"," | b":" | b";" | b"|" | b", " | b"; " | b": " | b" : ")
            | (Form::Url, b"," | b":" | b";" | b"|")
            | (Form::Addresses, b"," | b":" | b", " | b" : ")
            | (Form::Numbers, b", " | b" : ")
            | (Form::Address, b":")
    )
}
