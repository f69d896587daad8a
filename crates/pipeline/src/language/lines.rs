//! Finds the line of a YAML node.
//!
//! The parser tells a position only in an error. So we walk down to the node, and fail there on
//! purpose.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

/// The line, from 1, that a path of keys and list positions leads to.
pub fn line_of(text: &str, path: &[&str]) -> Option<usize> {
    let error = Walk { path }.deserialize(serde_yaml::Deserializer::from_str(text)).err()?;
    Some(error.location()?.line())
}

/// Walks down from a node, and fails where the path ends.
struct Walk<'a> {
    path: &'a [&'a str],
}

impl<'de> DeserializeSeed<'de> for Walk<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, node: D) -> Result<(), D::Error> {
        match self.path {
            [] => node.deserialize_any(Refuse),
            [next, rest @ ..] => node.deserialize_any(Descend { next, rest }),
        }
    }
}

/// Accepts no node at all.
struct Refuse;

impl Visitor<'_> for Refuse {
    type Value = ();

    fn expecting(&self, _: &mut fmt::Formatter) -> fmt::Result {
        Ok(())
    }
}

/// Finds one child of a map or a list, and walks on from there.
struct Descend<'a> {
    /// The child's key, or its position in the list.
    next: &'a str,
    rest: &'a [&'a str],
}

impl<'de> Visitor<'de> for Descend<'_> {
    type Value = ();

    fn expecting(&self, _: &mut fmt::Formatter) -> fmt::Result {
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let key = MatchKey { wanted: self.next, is_last: self.rest.is_empty() };
        while let Some(is_on_path) = map.next_key_seed(key)? {
            if is_on_path {
                return map.next_value_seed(Walk { path: self.rest });
            }
            map.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        for _ in 0..self.next.parse().unwrap_or(0) {
            items.next_element::<IgnoredAny>()?;
        }
        items.next_element_seed(Walk { path: self.rest }).map(drop)
    }
}

/// Says whether a key is the wanted one. At the last key of the path it fails instead, so that the
/// line is that of the key and not of its value.
#[derive(Clone, Copy)]
struct MatchKey<'a> {
    wanted: &'a str,
    is_last: bool,
}

impl<'de> DeserializeSeed<'de> for MatchKey<'_> {
    type Value = bool;

    fn deserialize<D: Deserializer<'de>>(self, key: D) -> Result<bool, D::Error> {
        key.deserialize_str(self)
    }
}

impl Visitor<'_> for MatchKey<'_> {
    type Value = bool;

    fn expecting(&self, _: &mut fmt::Formatter) -> fmt::Result {
        Ok(())
    }

    fn visit_str<E: Error>(self, key: &str) -> Result<bool, E> {
        let is_wanted = key == self.wanted;
        if is_wanted && self.is_last { Err(E::custom("found")) } else { Ok(is_wanted) }
    }
}
