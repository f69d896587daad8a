//! The order of keys. The shuffle compares only bytes, so any other order is turned into bytes
//! once per record, and these go in front of the pair.

use anyhow::Result;
use job::Properties;
use job::properties::{COMPARATOR, COMPARATOR_OPTIONS};
use shuffle::Record;

use super::key_fields::KeyFields;
use super::{Pair, unknown_class};

const FIELD_COMPARATORS: [&str; 2] = [
    "org.apache.hadoop.mapred.lib.KeyFieldBasedComparator",
    "org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator",
];

pub enum Order {
    Bytes,
    /// The keys are byte offsets, passed on by the identity mapper.
    Offsets,
    Fields(Box<KeyFields>),
}

impl Order {
    pub fn new(properties: &Properties, keys_are_offsets: bool) -> Result<Order> {
        Ok(match properties.get(COMPARATOR).map(str::trim) {
            None if keys_are_offsets => Order::Offsets,
            None | Some("org.apache.hadoop.io.Text$Comparator") => Order::Bytes,
            Some(class) if FIELD_COMPARATORS.contains(&class) => {
                anyhow::ensure!(
                    !keys_are_offsets,
                    "{class} needs text keys, but the mapper passes byte offsets"
                );
                KeyFields::from_options(properties, COMPARATOR_OPTIONS)?
                    .map_or(Order::Bytes, |fields| Order::Fields(Box::new(fields)))
            }
            Some(class) => return Err(unknown_class("comparator", class, &FIELD_COMPARATORS)),
        })
    }

    /// The pair itself, or else its sort key, the length of its own key, and then the pair.
    #[inline]
    pub fn record<'a>(&self, pair: Pair<'a>, scratch: &'a mut Vec<u8>) -> Record<'a> {
        scratch.clear();
        match self {
            Order::Bytes => return pair,
            Order::Offsets => scratch.extend(offset_of(pair.key()).to_be_bytes()),
            Order::Fields(fields) => push_fields(scratch, fields, pair.key()),
        }
        let key_len = scratch.len();
        scratch.extend((pair.key_len as u32).to_le_bytes());
        scratch.extend_from_slice(pair.bytes);
        Record { bytes: scratch, key_len }
    }

    #[inline]
    pub fn pair<'a>(&self, record: Record<'a>) -> Pair<'a> {
        if matches!(self, Order::Bytes) {
            return record;
        }
        let (key_len, bytes) =
            record.bytes[record.key_len..].split_first_chunk().expect("made by `record`");
        Pair { bytes, key_len: u32::from_le_bytes(*key_len) as usize }
    }
}

/// Reads back an offset that the engine printed.
pub fn offset_of(key: &[u8]) -> u64 {
    key.iter().fold(0, |offset, digit| offset * 10 + u64::from(digit - b'0'))
}

/// Each range starts with its kind. None is a prefix of another, so inverting one reverses it.
#[repr(u8)]
enum Kind {
    Missing,
    Negative,
    Other,
}

fn push_fields(sort_key: &mut Vec<u8>, fields: &KeyFields, key: &[u8]) {
    for spec in &fields.specs {
        let start = sort_key.len();
        match fields.range(key, spec) {
            None => sort_key.push(Kind::Missing as u8),
            Some(range) if spec.numeric => push_number(sort_key, key[range.start], &key[range]),
            Some(range) => push_text(sort_key, &key[range]),
        }
        if spec.reverse {
            invert(&mut sort_key[start..]);
        }
    }
}

fn push_text(sort_key: &mut Vec<u8>, text: &[u8]) {
    sort_key.push(Kind::Other as u8);
    for &byte in text {
        // Frees 0 to be the end: 0 and 1 become 1 1 and 1 2.
        sort_key.extend((byte <= 1).then_some(1));
        sort_key.push(byte + u8::from(byte <= 1));
    }
    sort_key.push(0);
}

/// Hadoop's `-n` compares the whole parts, and then any fraction that is not zero. Without one it
/// compares the byte after the digits, or, by a slip, the range's *first* byte if none follows.
/// That is why `007` sorts before `7`, and words by their initials just above 0.
///
/// On malformed numbers Hadoop's comparison is not transitive. Where it contradicts itself, `7.0`
/// is taken for `7`, and `-0` and `-x` for `0`.
fn push_number(sort_key: &mut Vec<u8>, first_byte: u8, text: &[u8]) {
    let digits = |text: &[u8]| text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let unsigned = text.strip_prefix(b"-").unwrap_or(text);
    let unpadded = &unsigned[unsigned.iter().take_while(|&&byte| byte == b'0').count()..];
    let (whole, rest) = unpadded.split_at(digits(unpadded));
    let fraction = rest.strip_prefix(b".").map_or(&[][..], |after| &after[..digits(after)]);
    let fraction =
        &fraction[..fraction.iter().rposition(|&digit| digit != b'0').map_or(0, |last| last + 1)];

    let is_signed = unsigned.len() < text.len();
    let is_negative = is_signed && !(whole.is_empty() && fraction.is_empty());
    sort_key.push(if is_negative { Kind::Negative } else { Kind::Other } as u8);
    let start = sort_key.len();
    match u8::try_from(whole.len()) {
        Ok(len) if len < u8::MAX => sort_key.push(len),
        _ => sort_key.extend([u8::MAX].into_iter().chain((whole.len() as u32).to_be_bytes())),
    }
    sort_key.extend_from_slice(whole);
    if fraction.is_empty() {
        let next = match rest {
            _ if is_signed && !is_negative => b'0',
            [b'.', ..] if is_signed => first_byte,
            [b'.', ..] => *whole.first().unwrap_or(&b'0'),
            _ => *rest.first().unwrap_or(&first_byte),
        };
        // Java's bytes are signed.
        sort_key.extend([0, next ^ 0x80]);
    } else {
        sort_key.extend_from_slice(fraction);
        sort_key.push(0);
    }
    if is_negative {
        invert(&mut sort_key[start..]);
    }
}

fn invert(bytes: &mut [u8]) {
    bytes.iter_mut().for_each(|byte| *byte = !*byte);
}
