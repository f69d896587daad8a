//! A log's format in nginx's notation, such as `$remote_addr [$time_local] $status`.

use anyhow::{Result, ensure};

use crate::table::names::Names;

/// The combined format. Apache writes an identity where nginx writes `-`, so that is a variable.
pub const COMBINED: &str = concat!(
    r#"$remote_addr $_ $remote_user [$time_local] "$request" $status $body_bytes_sent"#,
    r#" "$http_referer" "$http_user_agent""#,
);

/// The index of `$body_bytes_sent` among the variables of [`COMBINED`]. The common format is the
/// same up to that variable, and ends with it.
pub const LAST_OF_COMMON: usize = 6;

/// Each column that has a short name, with the variables that it may come from.
const SHORT_NAMES: [(&str, &[&str]); 9] = [
    ("ip", &["remote_addr"]),
    ("user", &["remote_user"]),
    ("time", &["time_local", "time_iso8601", "msec"]),
    ("method", &["request_method"]),
    ("path", &["request_uri", "uri"]),
    ("protocol", &["server_protocol"]),
    ("bytes", &["body_bytes_sent", "bytes_sent"]),
    ("referer", &["http_referer"]),
    ("agent", &["http_user_agent"]),
];

const REQUEST_COLUMNS: [&str; 3] = ["method", "path", "protocol"];

pub struct Template {
    /// The fixed text before the first variable.
    pub prefix: Vec<u8>,
    pub variables: Vec<Variable>,
    /// The names of the columns that the variables give.
    pub names: Names,
}

pub struct Variable {
    pub content: Content,
    /// The fixed text up to the next variable. Only the last variable may have none.
    pub suffix: Vec<u8>,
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

impl Template {
    pub fn new(format: &str) -> Result<Template> {
        let mut pieces = format.split('$');
        let prefix = pieces.next().unwrap_or_default().into();
        let mut variables: Vec<Variable> = Vec::new();
        let mut names = Vec::new();
        for piece in pieces {
            let (name, suffix) = split_name(piece);
            let follows_text = variables.last().is_none_or(|last| !last.suffix.is_empty());
            ensure!(
                !name.is_empty() && follows_text,
                "--log-format needs a name after each `$`, and some text between two variables"
            );
            let content = if name == "request" {
                names.extend(REQUEST_COLUMNS);
                Content::Request
            } else if name.starts_with('_') {
                Content::Ignored
            } else {
                names.push(column_name(name, &names));
                Content::Column
            };
            variables.push(Variable { content, suffix: suffix.into() });
        }
        ensure!(
            !names.is_empty(),
            "--log-format takes nginx's notation, such as '$remote_addr [$time_local] $status'"
        );
        let names = Names(names.into_iter().map(Vec::from).collect());
        Ok(Template { prefix, variables, names })
    }
}

/// Parts what follows a `$` into a name, which may be in braces, and the text after it.
fn split_name(piece: &str) -> (&str, &str) {
    if let Some(in_braces) = piece.strip_prefix('{')
        && let Some(name_and_suffix) = in_braces.split_once('}')
    {
        return name_and_suffix;
    }
    let end = piece.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    piece.split_at(end.unwrap_or(piece.len()))
}

/// The short name of a variable, or its own name if it has none or an earlier column has taken it.
fn column_name<'a>(variable: &'a str, taken: &[&str]) -> &'a str {
    for (short_name, variables) in SHORT_NAMES {
        if variables.contains(&variable) && !taken.contains(&short_name) {
            return short_name;
        }
    }
    variable
}
