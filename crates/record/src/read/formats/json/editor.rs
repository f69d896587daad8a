//! Reads the parts of a JSON value, and sets a key of a JSON object.

use std::ops::Range;

use memchr::{memchr, memmem};

use super::escapes::{push_string, push_unescaped};
use super::grammar::{Grammar, Next};
use crate::read::scan::Tokens;

/// Scratch space, which is used again for each value.
#[derive(Default)]
pub struct Editor {
    text: Vec<u8>,
    tokens: Tokens,
    decoded: Vec<u8>,
}

impl Editor {
    /// Finds the tokens of a value, which the grammar wants on one line.
    fn load(&mut self, value: &[u8]) {
        self.text.clear();
        let on_one_line = |&byte: &u8| if byte == b'\n' || byte == b'\r' { b' ' } else { byte };
        self.text.extend(value.iter().map(on_one_line));
        self.text.push(b'\n');
        self.tokens.find(&self.text);
    }

    /// Gives `visit` each item of an array as a field would have it. Returns `None` if the text turns
    /// out to be no array.
    pub fn each_item(&mut self, array: &[u8], mut visit: impl FnMut(&[u8])) -> Option<()> {
        if !array.trim_ascii_start().starts_with(b"[") {
            return None;
        }
        self.load(array);
        let Editor { text, tokens, decoded } = self;
        let grammar = Grammar::new(text, tokens);
        let read_item = |item| {
            let next = grammar.skip_value(item, 1)?;
            visit(as_field(&grammar, text, item..next, decoded));
            Ok(next)
        };
        let end = grammar.array(0, 0, read_item).ok()?;
        (grammar.byte(end) == b'\n').then_some(())
    }

    /// Gives `visit` each value within a valid line that is no object with members. It gets the path
    /// to the value, which is built in `path`, the value as a field would have it, and whether that
    /// is no string. A key with a dot in it has quotes, so that no two paths are alike.
    pub fn each_leaf(
        &mut self,
        line: &[u8],
        path: &mut Vec<u8>,
        visit: impl FnMut(&[u8], &[u8], bool),
    ) {
        self.load(line);
        let Editor { text, tokens, decoded } = self;
        path.clear();
        let grammar = &Grammar::new(text, tokens);
        let _ = Leaves { grammar, text, decoded, path, visit }.walk(0, 0);
    }

    /// Appends the value at this path of keys as a field would have it, or nothing if it is absent.
    /// Returns `None` if the text is not JSON.
    pub fn push_value_at(
        &mut self,
        json: &[u8],
        keys: &[String],
        into: &mut Vec<u8>,
    ) -> Option<()> {
        self.load(json);
        let Editor { text, tokens, decoded } = self;
        let grammar = Grammar::new(text, tokens);
        let end = grammar.skip_value(0, 0).ok().filter(|&end| grammar.byte(end) == b'\n')?;
        let found = keys.iter().try_fold(0..end, |value, key| match grammar.byte(value.start) {
            b'{' => find_member(&grammar, text, value.start, key, decoded),
            b'[' => find_item(&grammar, value.start, key.parse().ok()?),
            _ => None,
        });
        if let Some(value) = found {
            into.extend_from_slice(as_field(&grammar, text, value, decoded));
        }
        Some(())
    }

    /// Makes `value` the one at this path of keys in a valid `line`, and adds the keys that are
    /// absent. Returns `None` if the path leads through a value that is neither null nor an object.
    pub fn set<'p>(
        &mut self,
        line: &mut Vec<u8>,
        mut path: impl Iterator<Item = &'p str> + Clone,
        value: &[u8],
    ) -> Option<()> {
        let mut keys = path.clone();
        if let Some(key) = keys.next()
            && keys.next().is_none()
            && surely_lacks(line, key)
        {
            // This is the usual case, and needs no tokens.
            line.pop();
            line.push(b',');
            push_key(key, line);
            line.extend_from_slice(value);
            line.push(b'}');
            return Some(());
        }

        self.load(line);
        let Editor { text, tokens, decoded } = self;
        let grammar = Grammar::new(text, tokens);
        let mut old_value = 0..tokens.bytes().len() - 1;
        let mut absent_key = None;
        while grammar.byte(old_value.start) == b'{'
            && let Some(key) = path.next()
        {
            let Some(member) = find_member(&grammar, text, old_value.start, key, decoded) else {
                absent_key = Some(key);
                break;
            };
            old_value = member;
        }

        let new_text = decoded;
        new_text.clear();
        let mut replaced = range_of(&grammar, text, old_value.clone());
        if let Some(key) = absent_key {
            let closing_brace = replaced.end - 1;
            replaced = closing_brace..closing_brace;
            let has_members = old_value.len() > "{}".len();
            new_text.extend(has_members.then_some(b','));
            push_key(key, new_text);
        }
        let mut new_objects = 0;
        for key in path {
            new_text.push(b'{');
            push_key(key, new_text);
            new_objects += 1;
        }
        let is_null = grammar.byte(old_value.start) == b'n';
        if new_objects > 0 && absent_key.is_none() && !is_null {
            return None;
        }
        new_text.extend_from_slice(value);
        new_text.resize(new_text.len() + new_objects, b'}');
        line.splice(replaced, new_text.iter().copied());
        Some(())
    }
}

/// The walk of [`Editor::each_leaf`].
struct Leaves<'a, Visit> {
    grammar: &'a Grammar<'a>,
    text: &'a [u8],
    decoded: &'a mut Vec<u8>,
    path: &'a mut Vec<u8>,
    visit: Visit,
}

impl<Visit: FnMut(&[u8], &[u8], bool)> Leaves<'_, Visit> {
    fn walk(&mut self, at: usize, depth: usize) -> Next {
        let grammar = self.grammar;
        let has_members = grammar.byte(at) == b'{' && (depth == 0 || grammar.byte(at + 1) != b'}');
        if !has_members {
            let next = grammar.skip_value(at, depth)?;
            let value = as_field(grammar, self.text, at..next, self.decoded);
            (self.visit)(self.path, value, grammar.byte(at) != b'"');
            return Ok(next);
        }

        let parent_len = self.path.len();
        grammar.object(at, depth, |key, value| {
            self.path.truncate(parent_len);
            self.path.extend((depth > 0).then_some(b'.'));
            let written = &self.text[grammar.key(key, value).range];
            let quote = written.contains(&b'.').then_some(b'"');
            self.path.extend(quote);
            push_unescaped(self.path, written);
            self.path.extend(quote);
            self.walk(value, depth + 1)
        })
    }
}

/// Whether a line ends an object that has some members, of which none can have this key.
fn surely_lacks(line: &[u8], key: &str) -> bool {
    let is_key =
        |at: usize| line[..at].ends_with(b"\"") && line[at + key.len()..].starts_with(b"\"");
    let has_members =
        line.strip_suffix(b"}").is_some_and(|rest| !rest.trim_ascii_end().ends_with(b"{"));
    // An escape could spell the key in another way.
    has_members && memchr(b'\\', line).is_none() && !memmem::find_iter(line, key).any(is_key)
}

/// The tokens of the value of a key in the object that starts at this token. Of two equal keys the
/// later holds, as it does for a field.
fn find_member(
    grammar: &Grammar,
    text: &[u8],
    object: usize,
    wanted: &str,
    decoded: &mut Vec<u8>,
) -> Option<Range<usize>> {
    let mut found = None;
    let read_value = |key, value| {
        let next = grammar.skip_value(value, 0)?;
        let key = grammar.key(key, value);
        let mut name = &text[key.range];
        if key.has_escapes {
            decoded.clear();
            push_unescaped(decoded, name);
            name = decoded;
        }
        if name == wanted.as_bytes() {
            found = Some(value..next);
        }
        Ok(next)
    };
    grammar.object(object, 0, read_value).ok()?;
    found
}

/// The tokens of the item with this index in the array that starts at this token.
fn find_item(grammar: &Grammar, array: usize, wanted: usize) -> Option<Range<usize>> {
    let mut found = None;
    let mut index = 0;
    let read_item = |item| {
        let next = grammar.skip_value(item, 0)?;
        if index == wanted {
            found = Some(item..next);
        }
        index += 1;
        Ok(next)
    };
    grammar.array(array, 0, read_item).ok()?;
    found
}

/// The value with these tokens: a string decoded, `null` empty, and all else as it is written.
fn as_field<'a>(
    grammar: &Grammar,
    text: &'a [u8],
    tokens: Range<usize>,
    decoded: &'a mut Vec<u8>,
) -> &'a [u8] {
    match grammar.byte(tokens.start) {
        b'"' => {
            decoded.clear();
            push_unescaped(decoded, &text[grammar.quoted(tokens.start, tokens.end - 1).range]);
            decoded
        }
        b'n' => b"",
        _ => &text[range_of(grammar, text, tokens)],
    }
}

/// Where the value with these tokens lies in the text.
fn range_of(grammar: &Grammar, text: &[u8], tokens: Range<usize>) -> Range<usize> {
    let start = grammar.position(tokens.start);
    start..text[..grammar.position(tokens.end)].trim_ascii_end().len()
}

fn push_key(key: &str, into: &mut Vec<u8>) {
    push_string(key.as_bytes(), into);
    into.push(b':');
}
