//! Paths and URIs as a job holds them, which is as text. Nothing here looks at a file system.
//!
//! Each of a job's inputs is a comma-separated list of globs, so a path must be escaped with
//! [`literal`] to stand there for itself.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use protocol::text::excerpt;

/// The most paths that the braces of one glob may stand for. This is far more than any list of
/// dates needs, and stops `{a,b}{a,b}...` before it exhausts memory.
const MAX_ALTERNATIVES: usize = 100_000;

/// A file system allows 255 bytes in a name, and Hadoop adds some to it for checksums and copies.
const MAX_PLAIN_NAME_BYTES: usize = 200;

/// Whether Hadoop skips a file or folder of this name.
pub fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| matches!(name.as_encoded_bytes(), [b'.' | b'_', ..]))
}

/// A path as the text that a job holds.
pub fn text(path: &Path) -> Result<&str> {
    path.to_str().with_context(|| format!("the path {} is not UTF-8; rename it", path.display()))
}

/// The scheme of a URI. To Hadoop, that is whatever stands before a colon that no slash precedes.
pub fn scheme(location: &str) -> Option<&str> {
    location.split_once(':').map(|(scheme, _)| scheme).filter(|scheme| !scheme.contains('/'))
}

/// The text of `path` if it is a URI of another machine, such as `hdfs://host/logs`.
///
/// This is stricter than [`scheme`], since a path that a user types may well hold a colon.
pub fn remote(path: &Path) -> Option<&str> {
    let text = path.to_str()?;
    let (scheme, _) = text.split_once(":/")?;
    let is_scheme = !scheme.is_empty()
        && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    if is_scheme && scheme != "file" { Some(text) } else { None }
}

/// The path in a `file:` URI that a user typed. Anything else is returned as it is.
pub fn without_file_scheme(path: &Path) -> Result<&Path> {
    match path.to_str() {
        Some(uri) if uri.starts_with("file:/") => local(uri).map(Path::new),
        _ => Ok(path),
    }
}

/// Whether Hadoop can link a shipped file under this name, which it takes as part of a URI.
pub fn is_plain(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-+=@~".contains(&byte))
}

/// A name for `path` that any file system, URI and locale can carry. It starts with `number`, so
/// that such names are distinct and in order, and keeps its end, which tells the codec.
pub fn plain_name(number: usize, path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c), "_");
    let end = &name[name.len().saturating_sub(MAX_PLAIN_NAME_BYTES)..];
    format!("{number:07}-{end}")
}

/// The path on this machine that a path or a `file:` URI names.
pub fn local(location: &str) -> Result<&str> {
    let Some(scheme) = scheme(location) else { return Ok(location) };
    let Some(rest) = location.strip_prefix("file:") else {
        bail!(
            "{location}: the scheme `{scheme}:` needs a cluster; \
             only paths and `file:` URIs work here"
        );
    };
    let path = rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).unwrap_or(rest);
    ensure!(
        path.starts_with('/'),
        "{location} is not a path on this machine; write it as file:///PATH"
    );
    Ok(path)
}

/// The input that names exactly this path.
pub fn literal(path: &str) -> String {
    let mut input = String::with_capacity(path.len());
    for c in path.chars() {
        match c {
            // The list is cut at commas before any escape is read, except within braces.
            ',' => input.push_str(r"{\,}"),
            '*' | '?' | '[' | ']' | '{' | '}' | '\\' => input.extend(['\\', c]),
            _ => input.push(c),
        }
    }
    input
}

/// Undoes [`literal`].
pub fn from_literal(input: &str) -> String {
    let input = input.replace(r"{\,}", ",");
    let mut path = String::with_capacity(input.len());
    let mut chars = input.chars();
    while let Some(c) = chars.next() {
        if c != '\\' {
            path.push(c);
        } else if let Some(escaped) = chars.next() {
            path.push(escaped);
        }
    }
    path
}

/// Whether a glob may stand for anything but one path.
pub fn has_wildcard(glob: &str) -> bool {
    unescaped(glob).any(|(_, c)| matches!(c, '*' | '?' | '[' | '{'))
}

/// Cuts a list at those of its commas that are outside braces.
pub fn split_list(list: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut depth = 0usize;
    for (at, c) in unescaped(list) {
        match c {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            ',' if depth == 0 => {
                pieces.push(&list[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    pieces.push(&list[start..]);
    pieces
}

/// The globs without braces that a glob stands for, in order.
pub fn expand_braces(glob: &str) -> Result<Vec<String>> {
    let mut expanded = Vec::new();
    // A stack, so that the expansion is depth first and no input can make it recurse.
    let mut pending = vec![glob.to_owned()];
    while let Some(next) = pending.pop() {
        let Some((open, _)) = unescaped(&next).find(|&(_, c)| c == '{') else {
            expanded.push(next);
            continue;
        };
        let before = &next[..open];
        let Some((inside, after)) = split_at_closing_brace(&next[open + 1..]) else {
            bail!("{} has a `{{` that is never closed; write `\\{{` for a brace", excerpt(glob))
        };
        for alternative in split_list(inside).iter().rev() {
            pending.push(format!("{before}{alternative}{after}"));
        }
        ensure!(
            expanded.len() + pending.len() <= MAX_ALTERNATIVES,
            "{} stands for more than {MAX_ALTERNATIVES} paths; use `*` for some of its braces",
            excerpt(glob)
        );
    }
    Ok(expanded)
}

/// Cuts the text that follows a `{` at the `}` that closes it.
fn split_at_closing_brace(text: &str) -> Option<(&str, &str)> {
    let mut depth = 0;
    for (at, c) in unescaped(text) {
        match c {
            '{' => depth += 1,
            '}' if depth == 0 => return Some((&text[..at], &text[at + 1..])),
            '}' => depth -= 1,
            _ => {}
        }
    }
    None
}

/// The characters that no backslash protects, with their positions.
fn unescaped(glob: &str) -> impl Iterator<Item = (usize, char)> {
    let mut chars = glob.char_indices();
    std::iter::from_fn(move || {
        loop {
            let (at, c) = chars.next()?;
            if c != '\\' {
                return Some((at, c));
            }
            chars.next();
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_literal_is_undone() {
        for path in ["a,b", r"a\{,}[*?]\", r"{\,}"] {
            assert_eq!(from_literal(&literal(path)), path);
        }
    }

    #[test]
    fn a_file_uri_names_no_other_host() {
        for uri in ["/a", "file:/a", "file:///a", "file://localhost/a"] {
            assert_eq!(local(uri).unwrap(), "/a");
        }
        for uri in ["file:a", "file://host/a", "file://localhosts/a", "hdfs:///a"] {
            assert!(local(uri).is_err(), "{uri}");
        }
    }

    #[test]
    fn braces_nest_and_protect_commas() {
        assert_eq!(split_list("a,{b,c}d,e"), ["a", "{b,c}d", "e"]);
        assert_eq!(
            expand_braces("{a,b{c,}}/{1,2}").unwrap(),
            ["a/1", "a/2", "bc/1", "bc/2", "b/1", "b/2"]
        );
        assert_eq!(expand_braces(&literal("{a,b}")).unwrap(), [r"\{a\,b\}"]);
        assert!(expand_braces("a{b").is_err());
        assert!(expand_braces(&"{a,b}".repeat(40)).is_err());
    }
}
