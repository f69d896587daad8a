//! Finds the line of a YAML node. The parser tells positions only in errors, so we cause one.

use std::fmt;

use serde::de::{DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};

/// The line, from 1, that a path of keys and list positions leads to.
pub fn line_of(text: &str, path: &[&str]) -> Option<usize> {
    let stop = Seek(path).deserialize(serde_yaml::Deserializer::from_str(text)).err()?;
    Some(stop.location()?.line())
}

/// Walks down a path, and fails where it ends.
struct Seek<'a>(&'a [&'a str]);

/// Accepts nothing.
struct Stop;

impl Visitor<'_> for Stop {
    type Value = ();

    fn expecting(&self, _: &mut fmt::Formatter) -> fmt::Result {
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Seek<'_> {
    type Value = ();

    fn deserialize<D: serde::Deserializer<'de>>(self, node: D) -> Result<(), D::Error> {
        if self.0.is_empty() { node.deserialize_any(Stop) } else { node.deserialize_any(self) }
    }
}

impl<'de> Visitor<'de> for Seek<'_> {
    type Value = ();

    fn expecting(&self, _: &mut fmt::Formatter) -> fmt::Result {
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(is_on_path) = map.next_key_seed(Key(self.0))? {
            if is_on_path {
                return map.next_value_seed(Seek(&self.0[1..]));
            }
            map.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        for _ in 0..self.0[0].parse().unwrap_or(0) {
            items.next_element::<IgnoredAny>()?;
        }
        items.next_element_seed(Seek(&self.0[1..])).map(drop)
    }
}

/// Says whether a key is the next on the path, and fails at the last one.
struct Key<'a>(&'a [&'a str]);

impl<'de> DeserializeSeed<'de> for Key<'_> {
    type Value = bool;

    fn deserialize<D: serde::Deserializer<'de>>(self, key: D) -> Result<bool, D::Error> {
        key.deserialize_str(self)
    }
}

impl Visitor<'_> for Key<'_> {
    type Value = bool;

    fn expecting(&self, _: &mut fmt::Formatter) -> fmt::Result {
        Ok(())
    }

    fn visit_str<E: serde::de::Error>(self, key: &str) -> Result<bool, E> {
        if self.0 == [key] { Err(E::custom("found")) } else { Ok(self.0[0] == key) }
    }
}
