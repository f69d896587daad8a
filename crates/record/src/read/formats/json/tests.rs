//! Holds the parser to `serde_json`, in what it accepts and in the values that it picks.

use bstr::{BString, ByteSlice};
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::Json;
use crate::read::batch::Batch;

/// The field at `path`, or the problem with the line.
///
/// The line stands between others, to show that no string runs on into its neighbours.
fn picked(line: impl AsRef<[u8]>, path: &str) -> Result<BString, String> {
    let block = [b"\"before\"\n", line.as_ref(), b"\n\"after\"\n"].concat();
    let mut json = Json::default();
    let field = json.bind(path.split('.'));
    let mut batch = Batch::default();
    json.parse(&block, &mut batch);
    let rows = batch.all(&block);
    assert_eq!(rows.count() + batch.malformed.len(), 3);
    match batch.malformed.first() {
        Some(malformed) => Err(malformed.problem.clone()),
        None => Ok(rows.get(1).field(field).into()),
    }
}

fn values() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        Just(json!(null)),
        any::<bool>().prop_map(Value::from),
        (-20..200).prop_map(Value::from),
        select(&[0.5, -0.0, 1e-7, -2.5e300]).prop_map(Value::from),
        "[a\"\\\\\n\x01é]{0,3}".prop_map(Value::from),
        // These cross the 64 bytes of a mask.
        "a{50,150}\"?".prop_map(Value::from),
    ];
    scalar.prop_recursive(3, 20, 4, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..3).prop_map(Value::from),
            btree_map("[a0\n]", inner, 0..3).prop_map(|map| json!(map)),
        ]
    })
}

fn paths() -> impl Strategy<Value = String> {
    "[a0\n](\\.[a0])?"
}

/// Replaces a few bytes of a document, or none, by a few others, or none.
#[derive(Clone, Debug)]
struct Mutation {
    position: Index,
    removed: usize,
    inserted: Vec<u8>,
}

impl Mutation {
    fn any() -> impl Strategy<Value = Mutation> {
        let pieces: Vec<_> = r#"{ } [ ] , : " \ \u \u00e9 \ud83d \u+123 0 1 - + . e E true null x"#
            .split(' ')
            .chain([" ", "\t", "\0", "\x0C", "\x1F", "\x7F", ""])
            .map(Vec::from)
            .collect();
        let any_byte = any::<u8>()
            .prop_filter("a line holds no line break", |byte| !b"\r\n".contains(byte))
            .prop_map(|byte| vec![byte]);
        let inserted = prop_oneof![5 => select(pieces), 1 => any_byte];
        (any::<Index>(), 0..3usize, inserted).prop_map(|(position, removed, inserted)| Mutation {
            position,
            removed,
            inserted,
        })
    }

    fn apply(self, document: &mut Vec<u8>) {
        let start = self.position.index(document.len() + 1);
        let end = document.len().min(start + self.removed);
        document.splice(start..end, self.inserted);
    }
}

proptest! {
    #[test]
    fn values_are_those_of_a_general_parser(value in values(), path in paths()) {
        let wanted = match value.pointer(&format!("/{}", path.replace('.', "/"))) {
            None | Some(Value::Null) => String::new(),
            Some(Value::String(text)) => text.clone(),
            Some(other) => other.to_string(),
        };
        prop_assert_eq!(picked(value.to_string(), &path), Ok(wanted.into()));
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(10_000))]

    /// When `serde_json` ignores a value it checks the grammar alone, and so lets any bytes and
    /// lone surrogates pass in a string, as we do.
    #[test]
    fn damaged_lines_pass_only_if_a_general_parser_takes_them(
        value in values(),
        mutations in vec(Mutation::any(), 1..3),
        path in paths(),
    ) {
        let mut line = value.to_string().into_bytes();
        for mutation in mutations {
            mutation.apply(&mut line);
        }
        // A blank line is neither a row nor malformed.
        prop_assume!(!line.trim_ascii().is_empty());
        let is_json = serde_json::from_slice::<IgnoredAny>(&line).is_ok();
        for path in [path.as_str(), "unused"] {
            prop_assert_eq!(picked(&line, path).is_ok(), is_json, "{:?}", line.as_bstr());
        }
    }
}

#[test]
fn a_bad_value_is_refused_whether_it_is_used_or_skipped() {
    let numbers = ["1abc", "01", "-", "-x", "+1", "1.", ".5", "1.e3", "1e", "1e+", "1.2.3", "0x10"];
    let words = ["tru", "truest", "nulls", "True", "nan", "-NaN", "Infinity8", ""];
    let strings = [r#""\q""#, r#""\u12""#, r#""\u+123""#, r#""\"#, "\"a\tb\"", "\"\0\"", "'a'"];
    let nested = ["[1,]", "[,1]", "[1 2]", "[1}", r#"{"b" 1}"#, r#"{"b":1,}"#, "{b:1}", "1} x"];
    for value in [&numbers[..], &words, &strings, &nested].concat() {
        for path in ["a", "unused"] {
            let problem = picked(format!(r#"{{"a":{value}}}"#), path).expect_err(value);
            assert!(problem.contains("not JSON"), "{value}: {problem}");
        }
    }
}

#[test]
fn a_problem_names_the_first_wrong_byte() {
    assert!(picked(r#"{"a":1abc}"#, "a").unwrap_err().ends_with("from byte 7"));
    assert!(picked("{\"a\":\"b\tc\"}", "a").unwrap_err().ends_with("from byte 8"));
}

#[test]
fn pythons_words_for_floats_are_values() {
    for word in ["NaN", "Infinity", "-Infinity"] {
        assert_eq!(picked(format!(r#"{{"a":{word},"b":[{word}]}}"#), "a").unwrap(), word);
    }
}

#[test]
fn what_a_string_holds_is_data() {
    let line = r#" { "a" : "\ud83d\ude00\ud83d\u00e9\ude00\ud83d" } "#;
    assert_eq!(picked(line, "a").unwrap(), "😀\u{fffd}é\u{fffd}\u{fffd}");
    assert_eq!(picked(b"{\"a\":\"caf\xe9\"}", "a").unwrap(), b"caf\xe9"[..]);
}

#[test]
fn nesting_has_a_limit() {
    let nested = |depth| format!("{}1{}", "[".repeat(depth), "]".repeat(depth));
    assert!(picked(nested(500), "0").is_ok());
    for depth in [501, 100_000] {
        assert!(picked(nested(depth), "0").unwrap_err().contains("deeper than the limit of 500"));
    }
}
