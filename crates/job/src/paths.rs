//! Paths as a job holds them. An `-input` word is a comma-separated list of globs.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use protocol::text::excerpt;

/// Far beyond any list of dates, and short of what `{a,b}{a,b}...` could demand.
const MAX_ALTERNATIVES: usize = 100_000;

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

/// What a user typed, if that is a URI such as `hdfs://host/logs`. A path may hold a colon too.
pub fn remote(path: &Path) -> Option<&str> {
    let (scheme, _) = path.to_str()?.split_once(":/")?;
    let is_scheme = !scheme.is_empty()
        && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    path.to_str().filter(|_| is_scheme && scheme != "file")
}

/// What a user typed, with a `file:` URI turned into its path.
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

/// A name that any file system, URI and locale can carry, and that keeps a codec's extension.
pub fn plain_name(number: usize, path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c), "_");
    format!("{number:07}-{}", &name[name.len().saturating_sub(200)..])
}

/// The path on this machine that a path or a `file:` URI names.
pub fn local(location: &str) -> Result<&str> {
    match scheme(location) {
        None => Ok(location),
        Some("file") => {
            let rest = &location["file:".len()..];
            let path =
                rest.strip_prefix("//").map(|rest| rest.strip_prefix("localhost").unwrap_or(rest));
            Some(path.unwrap_or(rest)).filter(|path| path.starts_with('/')).with_context(|| {
                format!("{location} is not a path on this machine; write it as file:///PATH")
            })
        }
        Some(scheme) => bail!(
            "{location}: the scheme `{scheme}:` needs a cluster; only paths and `file:` URIs work here"
        ),
    }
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
    let (input, mut is_escaped) = (input.replace(r"{\,}", ","), false);
    let is_kept = |&c: &char| {
        is_escaped = !is_escaped && c == '\\';
        !is_escaped
    };
    input.chars().filter(is_kept).collect()
}

/// Cuts a list at its commas outside braces.
pub fn split_list(list: &str) -> Vec<&str> {
    let (mut pieces, mut start, mut depth) = (Vec::new(), 0, 0usize);
    for (at, c) in unescaped(list) {
        match c {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            ',' if depth == 0 => pieces.push(&list[std::mem::replace(&mut start, at + 1)..at]),
            _ => {}
        }
    }
    pieces.push(&list[start..]);
    pieces
}

/// The globs without braces that a glob stands for, in order.
pub fn expand_braces(glob: &str) -> Result<Vec<String>> {
    let (mut expanded, mut pending) = (Vec::new(), vec![glob.to_owned()]);
    while let Some(next) = pending.pop() {
        let Some((open, _)) = unescaped(&next).find(|&(_, c)| c == '{') else {
            expanded.push(next);
            continue;
        };
        let mut depth = 0;
        let closes = |&(_, c): &(usize, char)| {
            depth += i32::from(c == '{') - i32::from(c == '}');
            depth == 0
        };
        let Some((close, _)) = unescaped(&next[open..]).find(closes) else {
            bail!("{} has a `{{` that is never closed; write `\\{{` for a brace", excerpt(glob))
        };
        let (before, inside, after) =
            (&next[..open], &next[open + 1..open + close], &next[open + close + 1..]);
        pending.extend(split_list(inside).iter().rev().map(|one| format!("{before}{one}{after}")));
        ensure!(
            expanded.len() + pending.len() <= MAX_ALTERNATIVES,
            "{} stands for more than {MAX_ALTERNATIVES} paths; use `*` for some of its braces",
            excerpt(glob)
        );
    }
    Ok(expanded)
}

/// The characters that no backslash protects, with their positions.
fn unescaped(glob: &str) -> impl Iterator<Item = (usize, char)> {
    let mut escaped = false;
    glob.char_indices().filter(move |&(_, c)| {
        let is_bare = !escaped && c != '\\';
        escaped = !escaped && c == '\\';
        is_bare
    })
}

#[cfg(test)]
mod tests {
    use super::*;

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
