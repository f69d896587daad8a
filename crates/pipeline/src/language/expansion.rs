//! Measures a YAML text with its aliases written out, before anything is built from it.
//!
//! This is the guard against a "billion laughs" file. It visits each node as the parser expands
//! it, keeps none, and stops as soon as the budget is spent.

use std::fmt;

use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess, VariantAccess, Visitor,
};

use super::budget::Budget;

/// What the parser says when its own, looser guard against aliases is the first to object.
const PARSER_LIMIT: &str = "repetition limit exceeded";

/// The characters that end a line in YAML 1.1, which the parser follows.
const LINE_BREAKS: [char; 5] = ['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'];

/// Pays for every node of the text. It also fails if the text is not YAML.
pub fn measure(text: &str, budget: &mut Budget) -> Result<(), serde_yaml::Error> {
    // The parser copies the directive's prefix into each tag before we can see a single node.
    let mut lines = text.split(LINE_BREAKS).map(|line| line.trim_start_matches('\u{feff}'));
    if lines.any(|line| line.starts_with("%TAG")) {
        return Err(Error::custom("a pipeline has no use for a %TAG directive; remove it"));
    }
    let mut meter = Meter { budget, bytes_per_number: longest_possible_number(text) };
    match meter.deserialize(serde_yaml::Deserializer::from_str(text)) {
        Err(error) if error.to_string() == PARSER_LIMIT => {
            Err(Error::custom("its aliases are nested past the parser's limit; repeat less"))
        }
        measured => measured,
    }
}

/// An upper bound on the length of any number in the text, even a quoted one with escapes.
///
/// The parser gives a visitor only the value of a number, but a pipeline keeps all its digits.
fn longest_possible_number(text: &str) -> usize {
    let may_be_in_number =
        |c: char| c.is_ascii_hexdigit() || c.is_whitespace() || r"+-._\xXoOuU".contains(c);
    text.split(|c| !may_be_in_number(c)).map(|run| run.trim().len()).max().unwrap_or(0)
}

struct Meter<'a> {
    budget: &'a mut Budget,
    bytes_per_number: usize,
}

impl Meter<'_> {
    fn pay_for_node<E: Error>(&mut self, bytes: usize) -> Result<(), E> {
        self.budget.spend(1, bytes).map_err(E::custom)
    }
}

impl<'de> DeserializeSeed<'de> for &mut Meter<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, node: D) -> Result<(), D::Error> {
        node.deserialize_any(self)
    }
}

macro_rules! visit_numbers {
    ($($method:ident: $number:ty),*) => {$(
        fn $method<E: Error>(self, _: $number) -> Result<(), E> {
            self.pay_for_node(self.bytes_per_number)
        }
    )*};
}

impl<'de> Visitor<'de> for &mut Meter<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any YAML value")
    }

    visit_numbers!(
        visit_i64: i64, visit_i128: i128, visit_u64: u64, visit_u128: u128, visit_f64: f64
    );

    fn visit_none<E: Error>(self) -> Result<(), E> {
        self.pay_for_node(0)
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        self.pay_for_node(0)
    }

    fn visit_bool<E: Error>(self, _: bool) -> Result<(), E> {
        self.pay_for_node(0)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<(), E> {
        self.pay_for_node(text.len())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(&mut *self)?.is_some() {}
        self.pay_for_node(0)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while entries.next_key_seed(&mut *self)?.is_some() {
            entries.next_value_seed(&mut *self)?;
        }
        self.pay_for_node(0)
    }

    /// The parser presents a node with a `!tag` as a variant of an enum.
    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<(), A::Error> {
        let ((), node) = tagged.variant_seed(&mut *self)?;
        node.newtype_variant_seed(self)
    }
}
