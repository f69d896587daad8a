//! The mode of `chmod`, such as `755` or `g+w,o-r`, by Hadoop's rules.
//!
//! They differ from those of Unix. Of several clauses about one class of users only the last
//! counts, and the sticky bit goes with the class `o`.

use crate::files::STICKY;

/// The letter of each class of users, and the bits of a mode that are about it.
const CLASSES: [(char, u32); 3] = [('u', 0o700), ('g', 0o070), ('o', STICKY | 0o007)];

pub struct ModeChange {
    /// For each of the [`CLASSES`], the clause that counts.
    clauses: [Option<Clause>; 3],
}

#[derive(Clone, Copy)]
struct Clause {
    operator: Operator,
    /// The bits that its letters name, in all classes.
    bits: u32,
    /// Whether it has `X`, which makes nothing executable that was not so for anyone.
    is_cautious: bool,
}

#[derive(Clone, Copy)]
enum Operator {
    Add,
    Remove,
    Set,
}

impl ModeChange {
    pub fn parse(text: &str) -> Option<ModeChange> {
        if let Some(bits) = octal(text.trim()) {
            let clause = Clause { operator: Operator::Set, bits, is_cautious: false };
            return Some(ModeChange { clauses: [Some(clause); 3] });
        }
        let mut clauses = [None; 3];
        for piece in text.trim().trim_end_matches(',').split(',').map(str::trim) {
            let action = piece.trim_start_matches(['u', 'g', 'o', 'a']);
            let named = &piece[..piece.len() - action.len()];
            let is_for_all = !named.contains(['u', 'g', 'o']);
            for (clause, (letter, _)) in clauses.iter_mut().zip(CLASSES) {
                if is_for_all || named.contains(letter) {
                    *clause = Some(Clause::parse(action)?);
                }
            }
        }
        Some(ModeChange { clauses })
    }

    pub fn apply(&self, old_mode: u32, is_folder: bool) -> u32 {
        let may_execute = is_folder || old_mode & 0o111 != 0;
        let mut mode = old_mode;
        for (clause, (_, mask)) in self.clauses.iter().zip(CLASSES) {
            let Some(clause) = clause else { continue };
            let mut bits = clause.bits & mask;
            if clause.is_cautious && !may_execute {
                bits &= !0o111;
            }
            mode = match clause.operator {
                Operator::Add => mode | bits,
                Operator::Remove => mode & !bits,
                Operator::Set => (mode & !mask) | bits,
            };
        }
        mode
    }
}

impl Clause {
    /// Reads an operator and its letters, such as `+rw`.
    fn parse(action: &str) -> Option<Clause> {
        let (operators, letters) = action.split_at(action.find(|c| !"+-=".contains(c))?);
        let operator = match operators.chars().last()? {
            '+' => Operator::Add,
            '-' => Operator::Remove,
            _ => Operator::Set,
        };
        let mut bits = 0;
        for letter in letters.chars() {
            bits |= match letter {
                'r' => 0o444,
                'w' => 0o222,
                'x' | 'X' => 0o111,
                't' => STICKY,
                _ => return None,
            };
        }
        Some(Clause { operator, bits, is_cautious: letters.contains('X') })
    }
}

/// Three digits, or four of which the first is the sticky bit.
fn octal(text: &str) -> Option<u32> {
    let digits = text.strip_prefix('+').unwrap_or(text);
    let bits = u32::from_str_radix(digits, 8).ok()?;
    (matches!(digits.len(), 3 | 4) && bits <= STICKY | 0o777).then_some(bits)
}
