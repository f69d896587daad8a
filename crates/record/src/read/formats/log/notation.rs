//! The value of `--log-format`: the name of a format, or a string in nginx's or Apache's notation.

use anyhow::{Result, bail};
use protocol::text::excerpt;

use super::piece::Piece;
use super::{apache, nginx};

pub const COMMON: &str = r#"%h %l %u %t "%r" %>s %b"#;
pub const COMBINED: &str = r#"%h %l %u %t "%r" %>s %b "%{Referer}i" "%{User-Agent}i""#;
pub const VHOST_COMBINED: &str = r#"%v:%p %h %l %u %t "%r" %>s %b "%{Referer}i" "%{User-Agent}i""#;

/// The formats that have a name. The second spelling of the last is Debian's.
const NAMED: [(&str, &str); 4] = [
    ("common", COMMON),
    ("combined", COMBINED),
    ("vhost-combined", VHOST_COMBINED),
    ("vhost_combined", VHOST_COMBINED),
];

/// A format as a string with no name, quotes or escapes left to resolve.
#[derive(Clone, PartialEq)]
pub enum Notation {
    Nginx(String),
    Apache(String),
}

impl Notation {
    pub fn new(format: &str) -> Result<Notation> {
        if let Some((_, text)) = NAMED.iter().find(|(name, _)| *name == format) {
            Ok(Notation::Apache(text.to_string()))
        } else if nginx::has_variable(format) {
            // nginx reads `\t` in its configuration as a tab.
            Ok(Notation::Nginx(format.replace("\\t", "\t")))
        } else if format.contains('%') {
            Ok(Notation::Apache(apache::unquote(format)))
        } else {
            bail!(
                "--log-format {} has no field; give common, combined or vhost-combined, or a \
                 string in single quotes, such as nginx's '$remote_addr [$time_local] $status' or \
                 Apache's '%h %t %>s'",
                excerpt(format)
            )
        }
    }

    pub fn text(&self) -> &str {
        let (Notation::Nginx(text) | Notation::Apache(text)) = self;
        text
    }

    pub fn pieces(&self) -> Result<Vec<Piece>> {
        match self {
            Notation::Nginx(text) => nginx::parse(text),
            Notation::Apache(text) => apache::parse(text),
        }
    }

    /// The format as a user would type it after `--log-format`.
    pub fn as_argument(&self) -> String {
        match NAMED.iter().find(|(_, text)| *text == self.text()) {
            Some((name, _)) => name.to_string(),
            None => format!("'{}'", self.text().replace('\'', r"'\''")),
        }
    }
}
