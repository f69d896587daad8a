//! How a combiner or a reducer treats one key, alone and beside another.
//!
//! Below, K is the key under study, and A and B are two others. Most commands only compare a key
//! with the one before it, so the keys need not come in their sorted order.

use std::collections::HashSet;

use bstr::ByteSlice;
use local::{HeldPair, Role, RunStage};

use crate::rows::{Row, Rows};

#[derive(Clone, Default)]
pub struct Habits {
    /// How many keys its input had. The experiments are meant for three or more.
    pub keys: usize,
    pub fails_on_nothing: bool,
    pub lost_last_key: Option<LostKey>,
    pub carried_state: Option<CarriedState>,
    /// A row that it writes before the first key, as Python prints a key that is not set yet.
    pub row_of_no_key: Option<Row>,
    /// A line that it read, and one that it wrote for that, with another key.
    pub changed_key: Option<Rewrite>,
    /// The same, with a value that looks unlike any that it read.
    pub changed_format: Option<Rewrite>,
}

/// A row that is written for a key only if another key follows.
#[derive(Clone)]
pub struct LostKey {
    pub key: Vec<u8>,
    pub row: Row,
}

/// Rows of a key that depend on the key before it.
#[derive(Clone)]
pub struct CarriedState {
    /// `None` if the key alone gives no row.
    pub alone: Option<Row>,
    pub after_another: Row,
}

#[derive(Clone)]
pub struct Rewrite {
    pub read: Vec<u8>,
    pub written: Vec<u8>,
}

/// The pairs of one key.
type Group<'a> = &'a [HeldPair];

/// Tells what the command is likely to group its lines by.
struct Keys {
    /// If no line has a tab, the length of what all start with, such as the `["` of JSON.
    common_start: Option<usize>,
}

impl Keys {
    fn new(pairs: &[HeldPair]) -> Keys {
        let has_tabs = pairs.iter().any(|pair| pair.first_field() != pair.line());
        // The lines are sorted, so the first and the last have the least in common.
        let ends = if has_tabs { None } else { pairs.first().zip(pairs.last()) };
        let common = |(first, last): (&HeldPair, &HeldPair)| {
            first.line().iter().zip(last.line()).take_while(|(a, b)| a == b).count()
        };
        Keys { common_start: ends.map(common) }
    }

    /// The first field or, of a line with no tab, its start up to a comma, a space or the like.
    fn of<'a>(&self, pair: &'a HeldPair) -> &'a [u8] {
        let field = pair.first_field();
        let separator = self
            .common_start
            .and_then(|start| Some(start + field.get(start..)?.find_byteset(b" ,;|:")?));
        &field[..separator.unwrap_or(field.len())]
    }
}

impl Habits {
    /// `written` is what the command makes of all `pairs`.
    pub fn of(role: Role, pairs: &[HeldPair], written: &[HeldPair], run: RunStage) -> Habits {
        let keys = Keys::new(pairs);
        let groups: Vec<Group> = pairs.chunk_by(|a, b| keys.of(a) == keys.of(b)).collect();
        let rows_for = |groups: &[Group]| Some(as_rows(&run(groups.concat()).ok()?));
        let for_nothing = rows_for(&[]);
        let mut habits = Habits {
            keys: groups.len(),
            fails_on_nothing: for_nothing.is_none(),
            row_of_no_key: row_of_no_key(pairs, written),
            ..Habits::default()
        };
        // A reducer is free to write other keys and formats than it reads.
        if role == Role::Combiner {
            habits.changed_key = changed_key(pairs, written);
            habits.changed_format = changed_format(pairs, written);
        }
        for index in candidates(&groups, &keys, written) {
            let other = |distance: usize| groups[(index + distance) % groups.len()];
            let experiment = Experiment {
                key: keys.of(&groups[index][0]),
                k: groups[index],
                a: other(groups.len() / 2),
                b: (groups.len() >= 3).then(|| other(groups.len() / 2 + 1)),
                rows_for: &rows_for,
            };
            // A command that fails on so little input may need all of it, and is not judged.
            experiment.study(for_nothing.as_ref(), &mut habits);
        }
        habits
    }
}

/// The positions of the keys to study. A key for which a filter writes nothing shows nothing, so
/// these are the smallest that the output names, and the largest.
fn candidates(groups: &[Group], keys: &Keys, written: &[HeldPair]) -> Vec<usize> {
    if groups.len() < 2 {
        return Vec::new();
    }
    let fields = written.iter().flat_map(|pair| pair.line().split(|byte| b"\t, ".contains(byte)));
    let named: HashSet<&[u8]> = fields.chain(written.iter().map(HeldPair::first_field)).collect();
    let by_size = |index: &usize| groups[*index].len();
    let is_named = |index: &usize| named.contains(keys.of(&groups[*index][0]));
    let smallest = (0..groups.len()).filter(is_named).min_by_key(by_size);
    let mut candidates =
        Vec::from_iter(smallest.into_iter().chain((0..groups.len()).max_by_key(by_size)));
    candidates.dedup();
    candidates
}

struct Experiment<'a> {
    key: &'a [u8],
    k: Group<'a>,
    a: Group<'a>,
    b: Option<Group<'a>>,
    /// What the command writes for these keys, unless it fails.
    rows_for: &'a dyn Fn(&[Group]) -> Option<Rows>,
}

impl Experiment<'_> {
    fn study(&self, for_nothing: Option<&Rows>, habits: &mut Habits) {
        let Some(alone) = (self.rows_for)(&[self.k]) else { return };
        let Some(after_a) = (self.rows_for)(&[self.a, self.k]) else { return };
        if habits.lost_last_key.is_none() {
            habits.lost_last_key = self.lost_last_key(&alone, &after_a);
        }
        if habits.lost_last_key.is_none() && habits.carried_state.is_none() {
            habits.carried_state = self.carried_state(&alone, &after_a, for_nothing);
        }
    }

    /// K gains a row when another key follows it. A rank or a comparison with the mean can do that
    /// too, but then the row depends on which key that is, or not on which of the two comes first.
    fn lost_last_key(&self, alone: &Rows, after_a: &Rows) -> Option<LostKey> {
        let before_a = (self.rows_for)(&[self.k, self.a])?;
        let late = before_a.without(alone).without(after_a);
        let row = late.shortest()?.clone();
        let is_same_before_b = match self.b {
            Some(b) => (self.rows_for)(&[self.k, b])?.includes(&late),
            None => true,
        };
        let key = self.key.to_vec();
        (before_a.includes(alone) && is_same_before_b).then_some(LostKey { key, row })
    }

    /// A keeps its rows when K follows it, but K does not.
    fn carried_state(
        &self,
        alone: &Rows,
        after_a: &Rows,
        header: Option<&Rows>,
    ) -> Option<CarriedState> {
        let of_a = (self.rows_for)(&[self.a])?;
        let alone = header.map_or(alone.clone(), |header| alone.without(header));
        let of_k = after_a.without(&of_a);
        let after_another = of_k.without(&alone).shortest()?.clone();
        let alone = alone.without(&of_k).shortest().cloned();
        after_a.includes(&of_a).then_some(CarriedState { alone, after_another })
    }
}

fn as_rows(pairs: &[HeldPair]) -> Rows {
    Rows::of_lines(pairs.iter().map(HeldPair::line))
}

/// A key that is not set yet prints as `None` in Python, and as nothing in awk and most others.
fn row_of_no_key(pairs: &[HeldPair], written: &[HeldPair]) -> Option<Row> {
    let first = written.first()?;
    let key = first.first_field();
    let value = &first.line()[key.len()..];
    let is_unset = match key {
        b"None" => !pairs.iter().any(|pair| pair.line().contains_str(key)),
        // A heading or a blank line starts with no key either.
        b"" => value.starts_with(b"\t0") && pairs.iter().all(|pair| !pair.first_field().is_empty()),
        _ => false,
    };
    let is_only_one = written.iter().filter(|pair| pair.first_field() == key).count() == 1;
    if is_unset && is_only_one { as_rows(&written[..1]).shortest().cloned() } else { None }
}

fn changed_key(pairs: &[HeldPair], written: &[HeldPair]) -> Option<Rewrite> {
    let keys: HashSet<_> = pairs.iter().map(HeldPair::first_field).collect();
    let new = written.iter().find(|pair| !keys.contains(pair.first_field()))?;
    let kept: HashSet<_> = written.iter().map(HeldPair::first_field).collect();
    let old = pairs.iter().find(|pair| !kept.contains(pair.first_field()))?;
    Some(Rewrite { read: old.line().to_vec(), written: new.line().to_vec() })
}

fn changed_format(pairs: &[HeldPair], written: &[HeldPair]) -> Option<Rewrite> {
    let formats: HashSet<_> = pairs.iter().map(format_of).collect();
    let new = written.iter().find(|pair| !formats.contains(&format_of(pair)))?;
    let old = pairs.iter().find(|pair| pair.first_field() == new.first_field())?;
    Some(Rewrite { read: old.line().to_vec(), written: new.line().to_vec() })
}

/// What follows the first field, with `9` in place of each number and `a` in place of each word.
fn format_of(pair: &HeldPair) -> Vec<u8> {
    let class = |&byte: &u8| match byte {
        b'0'..=b'9' | b'.' | b'-' => b'9',
        _ if byte.is_ascii_alphabetic() || !byte.is_ascii() => b'a',
        _ => byte,
    };
    let mut format: Vec<u8> = pair.line()[pair.first_field().len()..].iter().map(class).collect();
    format.dedup();
    format
}
