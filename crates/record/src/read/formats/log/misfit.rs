//! Why a line gives wrong values under a format, though it falls into fields.
//!
//! Servers are often set to write something in front of the usual line. So a line that looks wrong
//! is read again under each usual front, and the first under which it looks right is the advice.
//! This is slow, and meant for a sample.

use std::fmt;

use bstr::ByteSlice;
use protocol::text::{excerpt, printable};

use super::notation::{COMBINED, COMMON, Notation};
use super::piece::Form;
use super::slot::{Slot, is_ip_address};
use super::template::Template;
use crate::value::time::{TimeFormat, TimeParser};

/// It prints as a sentence about the line, which names the cause and the `--log-format` to use.
#[derive(Debug, PartialEq)]
pub struct Misfit {
    cause: String,
    /// The format under which the line looks right, as it would be typed.
    better_format: Option<String>,
}

impl fmt::Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.better_format {
            Some(format) => write!(f, "{}; use --log-format {format}", self.cause),
            None => write!(f, "{}; give --log-format the server's own format string", self.cause),
        }
    }
}

/// What a line may start with, up to the end of the client's address.
struct Front {
    /// The spellings in each notation. The first is the one to advise.
    apache: &'static [&'static str],
    nginx: &'static [&'static str],
    cause: &'static str,
    is_list: bool,
}

const FRONTS: [Front; 5] = [
    Front {
        apache: &["%h", "%a"],
        nginx: &["$remote_addr"],
        cause: "the line starts with the client, and has no virtual host in front",
        is_list: false,
    },
    Front {
        apache: &["%v:%p %h", "%V:%p %h", "%v:%p %a", "%V:%p %a"],
        nginx: &["$server_name:$server_port $remote_addr", "$host:$server_port $remote_addr"],
        cause: "the line has a virtual host and its port in front of the client",
        is_list: false,
    },
    Front {
        apache: &["%v %h", "%V %h", "%v %a", "%V %a", "%{Host}i %h"],
        nginx: &["$server_name $remote_addr", "$host $remote_addr", "$http_host $remote_addr"],
        cause: "the line has a virtual host with no port in front of the client",
        is_list: false,
    },
    Front {
        apache: &["%{X-Forwarded-For}i"],
        nginx: &["$http_x_forwarded_for"],
        cause: "the line has a list of forwarded addresses in place of the client",
        is_list: true,
    },
    Front {
        apache: &["%{X-Forwarded-For}i %h"],
        nginx: &["$http_x_forwarded_for $remote_addr"],
        cause: "the line has a list of forwarded addresses in front of the client",
        is_list: true,
    },
];

impl Front {
    fn spellings(&self, notation: &Notation) -> &'static [&'static str] {
        match notation {
            Notation::Apache(_) => self.apache,
            Notation::Nginx(_) => self.nginx,
        }
    }
}

/// `time_format` is the user's `--time-format`.
pub fn find(template: &Template, time_format: Option<&str>, line: &[u8]) -> Option<Misfit> {
    let reading = Reading::new(template, line);
    let wrong_value = reading.wrong_value(time_format);
    if wrong_value.is_none() && reading.is_whole() && reading.has_sound_front() {
        return None;
    }
    // The combined format also takes lines in the common one, which may have a front too.
    let may_be_common = template.notation.text() == COMBINED && !reading.has_sound_front();
    let common = may_be_common.then(|| Notation::Apache(COMMON.to_owned()));
    let mut notations = [Some(&template.notation), common.as_ref()].into_iter().flatten();
    notations.find_map(|notation| with_other_front(notation, time_format, line)).or(wrong_value)
}

fn with_other_front(notation: &Notation, time_format: Option<&str>, line: &[u8]) -> Option<Misfit> {
    let known_fronts = FRONTS.iter().flat_map(|front| front.spellings(notation));
    let tails = known_fronts.filter_map(|front| notation.text().strip_prefix(front));
    let tail = tails.filter(|tail| tail.starts_with(' ')).min_by_key(|tail| tail.len())?;
    let has_list = line.split_str(" ").next()?.contains(&b',');

    FRONTS.iter().filter(|front| front.is_list == has_list).find_map(|front| {
        let text = format!("{}{tail}", front.spellings(notation)[0]);
        let other = match notation {
            Notation::Apache(_) => Notation::Apache(text),
            Notation::Nginx(_) => Notation::Nginx(text),
        };
        let template = Template::new(other).ok()?;
        let reading = Reading::new(&template, line);
        let looks_right = reading.is_whole()
            && reading.has_sound_front()
            && reading.wrong_value(time_format).is_none();
        looks_right.then(|| Misfit {
            cause: front.cause.to_owned(),
            better_format: Some(printable(template.notation.as_argument().as_bytes())),
        })
    })
}

/// A line as one template reads it.
struct Reading<'a> {
    template: &'a Template,
    line: &'a [u8],
    /// The values that the line has, with those that give no column.
    values: Vec<(&'a Slot, &'a [u8])>,
}

impl<'a> Reading<'a> {
    fn new(template: &'a Template, line: &'a [u8]) -> Reading<'a> {
        let mut values = Vec::new();
        if line.starts_with(&template.prefix) {
            let mut at = template.prefix.len();
            for (index, slot) in template.slots.iter().enumerate() {
                let Some(len) = template.length(index, slot, line, at) else { break };
                values.push((slot, line.get(at..at + len).unwrap_or_default()));
                at += len + slot.suffix.len();
            }
        }
        Reading { template, line, values }
    }

    fn is_whole(&self) -> bool {
        self.values.len() == self.template.slots.len()
    }

    /// Whether the host, the client and the user look like what they are read as.
    fn has_sound_front(&self) -> bool {
        self.values.iter().enumerate().take(5).all(|(index, &(slot, value))| {
            match slot.variable.name.as_str() {
                "remote_addr" => value != b"-" && slot.admits(value),
                // An IPv6 client such as `::1` is no host `:` with the port 1.
                "server_name" | "host" | "http_host" => {
                    slot.admits(value) && !value.ends_with(b":")
                }
                "server_port" => slot.admits(value),
                // In `host client - ann`, the identity gets the client and the user gets the rest.
                "remote_user" if value.contains(&b' ') => {
                    let follows_address = index > 0 && {
                        let (before, its_value) = self.values[index - 1];
                        before.variable.is_ignored() && is_ip_address(its_value)
                    };
                    !value.starts_with(b"- ") && !follows_address
                }
                _ => true,
            }
        })
    }

    fn wrong_value(&self, time_format: Option<&str>) -> Option<Misfit> {
        self.values.iter().find_map(|&(slot, value)| {
            let unlike = |what: &str| Misfit {
                cause: format!("the line has {} where the format has {what}", excerpt(value)),
                better_format: None,
            };
            match &slot.variable.form {
                _ if value == b"-" || self.may_be_cut_off(slot, value) => None,
                Form::Status if !slot.admits(value.trim_ascii()) => Some(unlike("a status")),
                // A time in a spelling of the server's own choice may be in any language.
                form if form.is_standard_time() && !is_time(value, time_format) => {
                    Some(unlike("a time"))
                }
                Form::Number
                    if self.template.notation.text() == COMMON && value.contains(&b'"') =>
                {
                    Some(Misfit {
                        cause: "the line goes on after the size of the response".to_owned(),
                        better_format: Some(Notation::Apache(COMBINED.to_owned()).as_argument()),
                    })
                }
                _ => None,
            }
        })
    }

    /// Whether a value is the start of a right one, in which the line ends.
    fn may_be_cut_off(&self, slot: &Slot, value: &[u8]) -> bool {
        let is_start = match slot.variable.form {
            Form::Status => value.len() < 3 && value.iter().all(u8::is_ascii_digit),
            Form::Time(_) => value.first().is_none_or(u8::is_ascii_digit),
            _ => false,
        };
        is_start && slot.suffix.is_empty() && self.line.ends_with(value)
    }
}

fn is_time(value: &[u8], time_format: Option<&str>) -> bool {
    let parser = TimeParser { format: TimeFormat::new(time_format, b'.'), ..TimeParser::default() };
    parser.parse_standard(value).or_else(|| parser.parse(value)).is_some()
}
