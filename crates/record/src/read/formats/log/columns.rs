//! The names of the columns that a format's variables give.

use std::collections::HashSet;

use super::piece::Variable;
use crate::table::names::Names;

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

pub const REQUEST_COLUMNS: [&str; 3] = ["method", "path", "protocol"];

pub fn names<'a>(variables: impl Iterator<Item = &'a Variable>) -> Names {
    let mut names = Vec::new();
    for variable in variables.filter(|variable| !variable.is_ignored()) {
        if variable.name == "request" {
            names.extend(REQUEST_COLUMNS);
        } else {
            names.push(column_name(&variable.name, &names));
        }
    }
    number_repeats(&names)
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

/// Calls the second `status` `status_2`, and so on. A name that is not repeated never changes.
fn number_repeats(names: &[&str]) -> Names {
    let mut taken: HashSet<String> = names.iter().map(|name| name.to_string()).collect();
    let mut distinct = Vec::new();
    for (index, name) in names.iter().enumerate() {
        if names[..index].contains(name) {
            let mut numbered = (2..).map(|number| format!("{name}_{number}"));
            distinct.extend(numbered.find(|numbered| taken.insert(numbered.clone())));
        } else {
            distinct.push(name.to_string());
        }
    }
    Names(distinct.into_iter().map(Vec::from).collect())
}
