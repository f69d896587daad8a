//! Comparisons, and the tests of a value against a set or a regular expression.

use std::cmp::Ordering;

use foldhash::HashSet;
use record::{Comparison, Decimal, Spelling, Test, TextTest, time};
use regex::bytes::Regex;

use super::builder::Builder;
use super::convert::OnMisfit;
use super::operand::{Operand, Type};
use crate::eval::{Arguments, Shortcut, Value};
use crate::mistake::{Mistake, Place};

/// How the arguments of a call stand to each other, once they have been unified.
pub struct Order {
    /// If the arguments are untyped, how each of them spells a number.
    spellings: Option<Vec<Spelling>>,
}

impl Order {
    pub fn of(unified: &[Operand]) -> Order {
        let spellings = unified.iter().map(|operand| Spelling::new(&operand.notation));
        Order { spellings: (unified[0].typed == Type::Untyped).then(|| spellings.collect()) }
    }

    /// Two untyped values compare as numbers if both are numbers, and else as bytes.
    #[inline(always)]
    pub fn between(&self, arguments: Arguments, left: usize, right: usize) -> Ordering {
        if let Some(spellings) = &self.spellings
            && let Some(left) = spellings[left].number(arguments.text(left))
            && let Some(right) = spellings[right].number(arguments.text(right))
        {
            return left.cmp(&right);
        }
        arguments.order(left, right)
    }
}

impl Builder<'_> {
    /// It is false if either side is missing, and so `!=` is true.
    pub fn compare(
        &mut self,
        place: &Place,
        comparison: Comparison,
        left: Operand,
        right: Operand,
    ) -> Result<Operand, Mistake> {
        let sides = self.unify(vec![left, right])?;
        let constant_text = if sides[1].typed == Type::Text {
            sides[1].constant_text().map(Vec::from)
        } else {
            None
        };
        if let Some(value) = constant_text.clone() {
            self.note_test(&sides[0], Test::Compare { comparison, value });
        }
        let is_negated = comparison == Comparison::Unequal;
        let comparison = if is_negated { Comparison::Equal } else { comparison };
        let table = comparison.as_table();
        let shortcut = Shortcut::Compare(comparison);
        let order = Order::of(&sides);
        // The commonest cases get loops in which the compiler knows the type.
        let test = match sides[0].typed {
            _ if let Some(value) = constant_text => {
                self.call(place, sides, Type::Boolean, move |call| match comparison {
                    Comparison::Equal => call.tests_of_text(|text| text == value),
                    _ => call.tests_of_text(|text| table.holds(order_of_texts(text, &value))),
                })
            }
            Type::Number => {
                self.call_with_shortcut(place, sides, Type::Boolean, shortcut, move |call| {
                    call.booleans(|a| Ok(table.holds(a.number(0).cmp(a.number(1)))))
                })
            }
            _ => self.call(place, sides, Type::Boolean, move |call| {
                call.booleans(|a| Ok(table.holds(order.between(a, 0, 1))))
            }),
        }?;
        if is_negated { self.not(place, test) } else { self.two_valued(test) }
    }

    /// Whether the first operand is equal to one of the others, which must be constants.
    pub fn is_among(&mut self, place: &Place, operands: Vec<Operand>) -> Result<Operand, Mistake> {
        let mut operands = self.unify(operands)?;
        let items = operands.split_off(1);
        let mut texts = HashSet::default();
        let mut numbers = Vec::new();
        for item in items.iter().filter_map(Operand::constant) {
            match item {
                Value::Text(text) => {
                    let test = Test::Compare { comparison: Comparison::Equal, value: text.clone() };
                    self.note_test(&operands[0], test);
                    texts.insert(text.clone());
                }
                Value::Number(number) => numbers.push(number.clone()),
                Value::Time(moment) => numbers.push(time::to_seconds(*moment)),
                Value::Boolean(value) => numbers.push(Decimal::from(i64::from(*value))),
                Value::Missing | Value::List(_) => {}
            }
        }
        numbers.sort();

        let value = operands.remove(0);
        let test = if value.typed.is_textual() {
            self.call(place, vec![value], Type::Boolean, move |call| {
                call.tests_of_text(|text| texts.contains(text))
            })
        } else {
            let number = self.cast(value, Type::Number, OnMisfit::BadRow)?;
            self.call(place, vec![number], Type::Boolean, move |call| {
                call.booleans(|a| Ok(numbers.binary_search(a.number(0)).is_ok()))
            })
        }?;
        self.two_valued(test)
    }

    /// Whether a regular expression is found anywhere in a text. It is missing if the text is.
    pub fn matches(
        &mut self,
        place: &Place,
        text: Operand,
        regex: Regex,
    ) -> Result<Operand, Mistake> {
        self.note_test(&text, Test::Matches(regex.clone()));
        self.call(place, vec![text], Type::Boolean, move |call| {
            call.tests_of_text(|text| regex.is_match(text))
        })
    }

    /// Lets the probe see whether a test of a column's text will find what is meant.
    pub fn note_test(&mut self, tested: &Operand, test: Test) {
        if let Some(used) = tested.own_column()
            && tested.typed.is_textual()
        {
            let column = used.column.clone();
            let colons = if self.is_short_form { ":" } else { "::" };
            self.uses.text_tests.push(TextTest { column, test, colons });
        }
    }
}

/// Most texts differ in their first 8 bytes, which then spares a call of `memcmp`.
#[inline(always)]
fn order_of_texts(left: &[u8], right: &[u8]) -> Ordering {
    match left.first_chunk().zip(right.first_chunk()) {
        Some((left, right)) if left != right => {
            u64::from_be_bytes(*left).cmp(&u64::from_be_bytes(*right))
        }
        _ => left.cmp(right),
    }
}
