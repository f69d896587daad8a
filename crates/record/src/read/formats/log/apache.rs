//! Apache's notation for a log's format, such as `%h %l %u %t "%r" %>s %b`.
//!
//! Each directive becomes the nginx variable that holds the same thing, so nothing after this
//! module knows the notation. The directives are those of mod_log_config, mod_logio and mod_ssl.

use anyhow::{Context, Result, bail, ensure};
use protocol::text::excerpt;

use super::piece::{Form, LOCAL_TIME, Piece, Variable};

/// Variables that take the name of another if the format lacks that one. So a lone `%D` is
/// `request_time`, but beside `%T`, which has nginx's unit, it is `request_time_us`.
const STAND_INS: [(&str, &str); 4] = [
    ("request_time_us", "request_time"),
    ("request_time_ms", "request_time"),
    ("original_status", "status"),
    ("end_time", "time"),
];

/// One `%` field, such as `%!200{Referer}i`.
#[derive(Default)]
struct Directive<'a> {
    /// One letter, or `^` and two.
    code: &'a str,
    /// What stands in the braces.
    argument: &'a str,
    /// Whether it has `>`, and so is about the request after any internal redirect.
    is_final: bool,
    /// Whether it is written only for some statuses, and is `-` for the others.
    has_condition: bool,
}

/// A format without the outer quotes and the backslashes that it has in a configuration file.
pub fn unquote(format: &str) -> String {
    let mut text = String::new();
    let mut characters = without_outer_quotes(format).chars().peekable();
    while let Some(character) = characters.next() {
        let escaped = characters.next_if(|&next| character == '\\' && "\"\\tn".contains(next));
        text.push(match escaped {
            Some('t') => '\t',
            Some('n') => '\n',
            Some(itself) => itself,
            None => character,
        });
    }
    text
}

/// `"%r" %b "%u"` has no outer quotes, though it starts and ends with one. The second quote tells,
/// since it closes a field there, and opens one in `"%h "%r""`.
fn without_outer_quotes(format: &str) -> &str {
    let inside = format.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let Some(inside) = inside else { return format };
    match inside.split_once('"') {
        Some((before, after)) if !before.ends_with('\\') && !after.starts_with('%') => format,
        _ => inside,
    }
}

/// Reads a format that [`unquote`] has given.
pub fn parse(format: &str) -> Result<Vec<Piece>> {
    ensure!(!format.contains('\n'), "--log-format has a line break, but a row must be one line");
    let mut pieces = Vec::new();
    let mut rest = format;
    while let Some(start) = rest.find('%') {
        let (text, from_sign) = rest.split_at(start);
        pieces.push(Piece::Text(text.to_owned()));
        let (directive, after) = split_directive(&from_sign[1..])
            .with_context(|| format!("--log-format ends within {}", excerpt(from_sign)))?;
        let written = &from_sign[..from_sign.len() - after.len()];
        match directive.code {
            "%" => pieces.push(Piece::Text("%".to_owned())),
            "t" => add_time(&directive, &mut pieces),
            _ => match variable_name(&directive) {
                Some(name) => pieces.push(Piece::Variable(Variable::named(&name))),
                None => bail!(
                    "--log-format has {}, which is no directive of Apache's LogFormat; write \
                     %{{NAME}}x for a field of your own, or %% for a percent sign",
                    excerpt(written)
                ),
            },
        }
        rest = after;
    }
    pieces.push(Piece::Text(rest.to_owned()));
    name_stand_ins(&mut pieces);
    Ok(pieces)
}

/// Parts what follows a `%` into a directive and the rest. Apache takes modifiers in any order.
fn split_directive(mut rest: &str) -> Option<(Directive<'_>, &str)> {
    let mut directive = Directive::default();
    loop {
        let first = rest.chars().next()?;
        match first {
            '{' => {
                (directive.argument, rest) = rest[1..].split_once('}')?;
                continue;
            }
            '<' | '>' => directive.is_final = first == '>',
            '!' | ',' | '0'..='9' => directive.has_condition = true,
            _ => {
                let code_len = if first == '^' { 3 } else { first.len_utf8() };
                (directive.code, rest) = rest.split_at_checked(code_len)?;
                return Some((directive, rest));
            }
        }
        rest = &rest[1..];
    }
}

/// The nginx twin of a directive, or a name in nginx's style if it has none.
fn variable_name(directive: &Directive) -> Option<String> {
    let argument = directive.argument.to_ascii_lowercase();
    let name = match (directive.code, argument.as_str()) {
        ("a" | "h", "c") => "realip_remote_addr",
        ("a" | "h", _) => "remote_addr",
        ("A", _) => "server_addr",
        ("b" | "B", _) => "body_bytes_sent",
        ("D", _) | ("T", "us") => "request_time_us",
        ("T", "ms") => "request_time_ms",
        ("T", "" | "s") => "request_time",
        ("f", _) => "request_filename",
        ("H", _) => "server_protocol",
        ("I", _) => "request_length",
        ("k", _) => "connection_requests",
        ("l", _) => "_",
        ("L", "c") => "connection",
        ("L", _) => "request_id",
        ("m", _) => "request_method",
        ("O", _) => "bytes_sent",
        ("p", "" | "canonical" | "local") => "server_port",
        ("p", "remote") => "remote_port",
        ("P", "" | "pid") => "pid",
        ("P", "tid" | "hextid") => "tid",
        ("q", _) => "query_string",
        ("r", _) => "request",
        ("R", _) => "handler",
        ("s", _) if directive.is_final => "status",
        ("s", _) => "original_status",
        ("S", _) => "bytes_transferred",
        ("u", _) => "remote_user",
        ("U", _) => "uri",
        ("v", _) => "server_name",
        ("V", _) => "host",
        ("X", _) | ("c", "") => "connection_status",
        ("^FB", _) => "first_byte_time",
        (_, "") => return None,
        (code, argument) => return name_from_argument(code, argument),
    };
    Some(name.to_owned())
}

/// The name of a header, a cookie or the like, which nginx spells with underscores.
fn name_from_argument(code: &str, argument: &str) -> Option<String> {
    let prefix = match code {
        "i" => "http_",
        "o" => "sent_http_",
        "C" => "cookie_",
        "e" => "env_",
        "n" => "note_",
        "c" => "ssl_",
        "x" => "",
        "^ti" => "trailer_",
        "^to" => "sent_trailer_",
        _ => return None,
    };
    Some(prefix.to_owned() + &argument.replace(|c: char| !c.is_alphanumeric(), "_"))
}

fn add_time(directive: &Directive, pieces: &mut Vec<Piece>) {
    let (name, argument) = match directive.argument.split_once(':') {
        Some(("begin", format)) => ("time", format),
        Some(("end", format)) => ("end_time", format),
        None if directive.argument == "begin" => ("time", ""),
        None if directive.argument == "end" => ("end_time", ""),
        _ => ("time", directive.argument),
    };
    let time = |format: &str| {
        Piece::Variable(Variable { name: name.to_owned(), form: Form::Time(format.to_owned()) })
    };
    let format = match argument {
        // A condition that fails gives a `-` with no brackets, so they cannot be fixed text.
        "" if directive.has_condition => &format!("[{LOCAL_TIME}]"),
        "" => {
            let bracket = |text: &str| Piece::Text(text.to_owned());
            return pieces.extend([bracket("["), time(LOCAL_TIME), bracket("]")]);
        }
        "sec" => "%s",
        "msec" => "%s%3f",
        "usec" => "%s%6f",
        "msec_frac" => "%3f",
        "usec_frac" => "%6f",
        format => format,
    };
    if !continue_time(name, format, pieces) {
        pieces.push(time(format));
    }
}

/// Apache needs several directives for one time with a fraction, as in `%{%F %T}t.%{msec_frac}t`.
/// This joins a part that has no date of its own to the time just before it, if there is one.
fn continue_time(name: &str, format: &str, pieces: &mut Vec<Piece>) -> bool {
    let has_year = ["%Y", "%y", "%F", "%D", "%c", "%x", "%s"].iter().any(|it| format.contains(it));
    if let [.., Piece::Variable(earlier), Piece::Text(between)] = &mut pieces[..]
        && let Form::Time(earlier_format) = &mut earlier.form
        && earlier.name == name
        && between.len() <= 1
        && !has_year
    {
        *earlier_format += between;
        *earlier_format += format;
        pieces.pop();
        return true;
    }
    false
}

fn name_stand_ins(pieces: &mut [Piece]) {
    let mut variables: Vec<&mut Variable> = Vec::new();
    for piece in pieces {
        if let Piece::Variable(variable) = piece {
            variables.push(variable);
        }
    }
    for (stand_in, name) in STAND_INS {
        if variables.iter().all(|variable| variable.name != name)
            && let Some(variable) = variables.iter_mut().find(|it| it.name == stand_in)
        {
            variable.name = name.to_owned();
        }
    }
}
