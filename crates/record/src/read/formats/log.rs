//! Web servers' access logs, by a format in nginx's notation.

use anyhow::{Result, ensure};

use super::wanted::Wanted;
use crate::read::batch::Batch;
use crate::table::column::Kind;
use crate::table::names::Names;

/// Apache writes an identity where nginx writes `-`. A name that starts with `_` is no column.
const COMBINED: &str = r#"$remote_addr $_ $remote_user [$time_local] "$request" $status $body_bytes_sent "$http_referer" "$http_user_agent""#;
/// The common format stops before this many of the combined one's variables.
const COMMON_VARIABLES: usize = 7;

const COLUMN_NAMES: [(&str, &[&str]); 9] = [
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

pub struct Template {
    start: Vec<u8>,
    variables: Vec<Variable>,
    may_be_common: bool,
    pub names: Names,
}

struct Variable {
    fields: usize,
    /// The text up to the next variable.
    then: Vec<u8>,
}

impl Template {
    pub fn new(format: Option<&str>) -> Result<Template> {
        let mut pieces = format.unwrap_or(COMBINED).split('$');
        let start = pieces.next().unwrap_or_default().into();
        let (mut variables, mut names) = (Vec::<Variable>::new(), Vec::new());
        for piece in pieces {
            let plain = piece.split_at(
                piece.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(piece.len()),
            );
            let (name, then) =
                piece.strip_prefix('{').and_then(|rest| rest.split_once('}')).unwrap_or(plain);
            let is_parted = variables.last().is_none_or(|last| !last.then.is_empty());
            ensure!(
                !name.is_empty() && is_parted,
                "--log-format needs a name after each `$`, and some text between two variables"
            );
            let short = COLUMN_NAMES
                .iter()
                .find(|(short, long)| long.contains(&name) && !names.contains(short));
            let own = [short.map_or(name, |(short, _)| short)];
            let fields = match name {
                "request" => &["method", "path", "protocol"][..],
                _ if name.starts_with('_') => &[],
                _ => &own,
            };
            names.extend_from_slice(fields);
            variables.push(Variable { fields: fields.len(), then: then.into() });
        }
        ensure!(
            !names.is_empty(),
            "--log-format takes nginx's notation, such as '$remote_addr [$time_local] $status'"
        );
        let names = Names(names.into_iter().map(Vec::from).collect());
        Ok(Template { start, variables, may_be_common: format.is_none(), names })
    }

    /// The type of each column. Only `time` has one.
    pub fn types(&self) -> Vec<Option<Kind>> {
        let mut types = vec![None; self.names.0.len()];
        if let Ok(place) = self.names.find("time") {
            types[place] = Some(Kind::Time(None));
        }
        types
    }

    /// A line that is cut off gives a short row.
    #[inline]
    pub fn parse(
        &self,
        line: &[u8],
        offset: usize,
        wanted: Wanted,
        batch: &mut Batch,
    ) -> Result<(), String> {
        let (mut at, mut found) = (self.start.len(), 0);
        for (index, Variable { fields, then }) in self.variables.iter().enumerate() {
            if found >= wanted.limit() || index == 0 && !line.starts_with(&self.start) {
                break;
            }
            let is_common = self.may_be_common && index + 1 >= COMMON_VARIABLES;
            let rest = line.get(at..).unwrap_or_default();
            let len = match find_end(rest, then) {
                Some(len) => len,
                None if is_common && index + 1 == COMMON_VARIABLES && !rest.is_empty() => {
                    rest.trim_ascii_end().len()
                }
                // The line has ended after `bytes`, and so lacks both of the last two.
                None if is_common && at > line.len() && !line.ends_with(b"\"") => 0,
                None => break,
            };
            let start = offset + at.min(line.len());
            match fields {
                0 => {}
                1 => batch.push(start, start + len),
                _ => push_request(&rest[..len], start, batch),
            }
            (at, found) = (at + len + then.len(), found + fields);
        }
        Ok(())
    }
}

/// Where the text that follows a field starts. The line may end partway through that text.
#[inline]
fn find_end(rest: &[u8], then: &[u8]) -> Option<usize> {
    let Some(&first) = then.first() else { return Some(rest.len()) };
    memchr::memchr_iter(first, rest).find(|&at| {
        let is_escaped = first == b'"'
            && rest[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1;
        !is_escaped && rest[at..].iter().zip(then).all(|(a, b)| a == b)
    })
}

/// `GET /path HTTP/1.1`, of which clients may send any part.
#[inline]
fn push_request(request: &[u8], start: usize, batch: &mut Batch) {
    let find = |at: Option<usize>| at.unwrap_or(request.len());
    let method_end = find(request.iter().position(|&byte| byte == b' '));
    let is_protocol = |&at: &usize| at > method_end && request[at..].starts_with(b" HTTP/");
    let path_end = find(request.iter().rposition(|&byte| byte == b' ').filter(is_protocol));
    for (from, to) in [(0, method_end), (method_end + 1, path_end), (path_end + 1, request.len())] {
        batch.push(start + from.min(to), start + to);
    }
}
