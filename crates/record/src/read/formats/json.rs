//! JSON Lines. A line is checked whole, but only the wanted values are decoded.
//!
//! A general parser would build or check strings as UTF-8, and allocate for nesting, on each line.

use crate::read::batch::Batch;

const MAX_DEPTH: usize = 500;

/// The values to pick, as a tree of keys. Its root is the first node.
pub struct Paths {
    nodes: Vec<Node>,
    fields: usize,
    key: Vec<u8>,
}

#[derive(Default)]
struct Node {
    /// An array's items go by their index.
    children: Vec<(Vec<u8>, usize)>,
    place: Option<usize>,
}

impl Default for Paths {
    fn default() -> Paths {
        Paths { nodes: vec![Node::default()], fields: 0, key: Vec::new() }
    }
}

impl Paths {
    /// Returns the place of the path's value in each row.
    pub fn want<'a>(&mut self, path: impl Iterator<Item = &'a str>) -> usize {
        let mut node = 0;
        for key in path.map(str::as_bytes) {
            node = self.nodes[node].child(key).unwrap_or_else(|| {
                let new = self.nodes.len();
                self.nodes[node].children.push((key.to_vec(), new));
                self.nodes.push(Node::default());
                new
            });
        }
        let place = *self.nodes[node].place.get_or_insert(self.fields);
        self.fields = self.fields.max(place + 1);
        place
    }

    /// A value that is absent or null gives an empty field.
    pub fn parse(&mut self, line: &[u8], offset: usize, batch: &mut Batch) -> Result<(), String> {
        (0..self.fields).for_each(|_| batch.push(0, 0));
        let mut walk = Walk {
            line,
            offset,
            at: 0,
            nodes: &self.nodes,
            key: &mut self.key,
            batch,
            is_too_deep: false,
            seen: None,
        };
        if walk.value(Some(0), 0).is_some() && walk.peek().is_none() {
            Ok(())
        } else if walk.is_too_deep {
            Err(format!("the JSON is nested deeper than the limit of {MAX_DEPTH}"))
        } else {
            Err(format!(
                "it is not JSON from byte {}; each line must hold one whole value",
                walk.at.min(line.len()) + 1
            ))
        }
    }

    /// The keys at the top of a line, for a message.
    pub fn top_keys(line: &[u8]) -> Vec<Vec<u8>> {
        let (nodes, mut seen) = ([Node::default()], Vec::new());
        let (key, batch) = (&mut Vec::new(), &mut Batch::default());
        Walk {
            line,
            offset: 0,
            at: 0,
            nodes: &nodes,
            key,
            batch,
            is_too_deep: false,
            seen: Some(&mut seen),
        }
        .value(Some(0), 0);
        seen
    }
}

impl Node {
    #[inline]
    fn child(&self, key: &[u8]) -> Option<usize> {
        self.children.iter().find(|(known, _)| known == key).map(|&(_, node)| node)
    }
}

struct Walk<'a> {
    line: &'a [u8],
    /// Of the line in its block.
    offset: usize,
    at: usize,
    nodes: &'a [Node],
    key: &'a mut Vec<u8>,
    batch: &'a mut Batch,
    is_too_deep: bool,
    seen: Option<&'a mut Vec<Vec<u8>>>,
}

impl<'a> Walk<'a> {
    /// The next byte that is not white space.
    #[inline]
    fn peek(&mut self) -> Option<u8> {
        while matches!(self.line.get(self.at)?, b' ' | b'\t') {
            self.at += 1;
        }
        Some(self.line[self.at])
    }

    #[inline]
    fn take(&mut self, byte: u8) -> bool {
        let is_it = self.peek() == Some(byte);
        self.at += usize::from(is_it);
        is_it
    }

    fn value(&mut self, node: Option<usize>, depth: usize) -> Option<()> {
        let (first, start) = (self.peek()?, self.at);
        self.is_too_deep = depth > MAX_DEPTH;
        let mut span = match first {
            _ if self.is_too_deep => return None,
            b'"' => self.string().map(|text| start + 1..start + 1 + text.len())?,
            b'{' | b'[' => self.members(first == b'{', node, depth).map(|()| start..self.at)?,
            _ => self.word().map(|word| start..if word == b"null" { start } else { self.at })?,
        };
        let Some(place) = node.and_then(|node| self.nodes[node].place) else { return Some(()) };
        if first == b'"' && self.line[span.clone()].contains(&b'\\') {
            let decoded = self.batch.copy.len();
            unescape(&self.line[span], &mut self.batch.copy)?;
            span = decoded - self.offset..self.batch.copy.len() - self.offset;
        }
        let edge = self.batch.open_row() + 2 + 2 * place;
        self.batch.edges[edge] = (self.offset + span.start) as u32;
        self.batch.edges[edge + 1] = (self.offset + span.end + 1) as u32;
        Some(())
    }

    #[inline]
    fn members(&mut self, is_object: bool, node: Option<usize>, depth: usize) -> Option<()> {
        let (node, close) =
            (node.map(|node| &self.nodes[node]), if is_object { b'}' } else { b']' });
        self.at += 1;
        let (mut index, mut digits) = (0usize, itoa::Buffer::new());
        while !self.take(close) {
            (index == 0 || self.take(b',')).then_some(())?;
            let mut child = None;
            if is_object {
                (self.peek()? == b'"').then_some(())?;
                let key = self.string()?;
                self.take(b':').then_some(())?;
                if let Some(node) = node {
                    child = self.child(node, key)?;
                }
            } else if let Some(node) = node {
                child = node.child(digits.format(index).as_bytes());
            }
            self.value(child, depth + 1)?;
            index += 1;
        }
        Some(())
    }

    /// The outer `None` is for a bad escape.
    #[inline]
    fn child(&mut self, node: &Node, key: &[u8]) -> Option<Option<usize>> {
        self.seen.iter_mut().for_each(|seen| seen.push(key.to_vec()));
        if !key.contains(&b'\\') {
            return Some(node.child(key));
        }
        self.key.clear();
        unescape(key, self.key).map(|()| node.child(self.key))
    }

    /// What stands between the quotes.
    #[inline]
    fn string(&mut self) -> Option<&'a [u8]> {
        let start = self.at + 1;
        self.at = start;
        loop {
            self.at += memchr::memchr2(b'"', b'\\', self.line.get(self.at..)?)? + 1;
            if self.line[self.at - 1] == b'"' {
                return Some(&self.line[start..self.at - 1]);
            }
            self.at += 1;
        }
    }

    /// A number or a keyword. Python writes `NaN` and `Infinity` too.
    #[inline]
    fn word(&mut self) -> Option<&'a [u8]> {
        let rest = &self.line[self.at..];
        let word = &rest[..rest
            .iter()
            .take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte))
            .count()];
        match word {
            [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => {}
            b"true" | b"false" | b"null" | b"NaN" | b"Infinity" | b"-Infinity" => {}
            _ => return None,
        }
        self.at += word.len();
        Some(word)
    }
}

/// Half of a surrogate pair becomes U+FFFD.
fn unescape(mut text: &[u8], into: &mut Vec<u8>) -> Option<()> {
    let unit = |text: &[u8]| {
        u16::from_str_radix(str::from_utf8(text.strip_prefix(br"\u")?.get(..4)?).ok()?, 16).ok()
    };
    while let Some(at) = memchr::memchr(b'\\', text) {
        into.extend_from_slice(&text[..at]);
        text = &text[at..];
        if let Some(letter) = br#""\/bfnrt"#.iter().position(|known| Some(known) == text.get(1)) {
            into.push(b"\"\\/\x08\x0C\n\r\t"[letter]);
            text = &text[2..];
            continue;
        }
        let units = [unit(text)?].into_iter().chain(unit(&text[6..]));
        let character = char::decode_utf16(units).next()?.unwrap_or(char::REPLACEMENT_CHARACTER);
        into.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
        text = &text[6 * character.len_utf16()..];
    }
    into.extend_from_slice(text);
    Some(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;
    use crate::read::formats::{Parser, Wanted};

    fn picked(line: &str, path: &str) -> Option<String> {
        let (mut paths, mut batch, block) =
            (Paths::default(), Batch::default(), format!("\n{line}\n"));
        paths.want(path.split('.'));
        Parser::Json(paths).parse(block.as_bytes(), Wanted::All, &mut batch).unwrap();
        batch
            .rows(block.as_bytes())
            .next()
            .map(|row| String::from_utf8(row.field(0).to_vec()).unwrap())
    }

    fn values() -> impl Strategy<Value = Value> {
        let leaf = prop_oneof![
            Just(json!(null)),
            any::<i32>().prop_map(Value::from),
            "[a\"\\\\\n\x01é]{0,3}".prop_map(Value::from)
        ];
        leaf.prop_recursive(3, 20, 4, |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
                prop::collection::btree_map("[a0\n]", inner, 0..3).prop_map(|map| json!(map)),
            ]
        })
    }

    proptest! {
        #[test]
        fn values_are_those_of_a_general_parser(value in values(), path in "[a0\n](\\.[a0])?") {
            let wanted = match value.pointer(&format!("/{}", path.replace('.', "/"))) {
                None | Some(Value::Null) => String::new(),
                Some(Value::String(text)) => text.clone(),
                Some(other) => other.to_string(),
            };
            prop_assert_eq!(picked(&value.to_string(), &path), Some(wanted));
        }
    }

    #[test]
    fn broken_lines_are_no_rows() {
        assert_eq!(
            picked(r#" { "a" : "\ud83d\ude00\ud83d\u00e9" } "#, "a").unwrap(),
            "😀\u{fffd}é"
        );
        for line in [
            r#"{"a":1"#,
            r#"{"a":1,}"#,
            r#"{"a":1} x"#,
            r#"{a:1}"#,
            r#"{"a":"\q"}"#,
            "[1 2]",
            "\"\\",
            &"[".repeat(100_000),
        ] {
            assert_eq!(picked(line, "a"), None, "{line}");
        }
    }
}
