//! The one type that several operands must share, to be compared or to be chosen from.

use super::builder::Builder;
use super::operand::{Operand, Type};
use crate::eval::{Branch, Choice};
use crate::mistake::{Mistake, Place};

/// Of two types, the one that stands earlier here holds.
const BY_STRENGTH: [Type; 6] =
    [Type::Time, Type::Number, Type::Boolean, Type::List, Type::Text, Type::Untyped];

fn strongest(operands: &[Operand]) -> Type {
    let is_there = |typed: &Type| operands.iter().any(|operand| operand.typed == *typed);
    BY_STRENGTH.into_iter().find(is_there).unwrap_or(Type::Text)
}

impl Builder<'_> {
    /// Converts all operands to the strongest of their types.
    pub fn unify(&mut self, operands: Vec<Operand>) -> Result<Vec<Operand>, Mistake> {
        let typed = strongest(&operands);
        self.convert_all(operands, typed)
    }

    /// As [`Self::unify`], but a literal such as `'none'` that does not fit makes all of them text.
    pub fn unify_choices(&mut self, operands: Vec<Operand>) -> Result<Vec<Operand>, Mistake> {
        let typed = strongest(&operands);
        let mut literals = operands.iter().filter(|operand| operand.typed == Type::Text);
        let has_misfit = literals.any(|literal| match literal.constant() {
            Some(value) => {
                let copy = self.constant(value.clone(), Type::Text, &literal.place);
                self.convert(copy, typed).is_err()
            }
            None => false,
        });
        self.convert_all(operands, if has_misfit { Type::Text } else { typed })
    }

    fn convert_all(&mut self, operands: Vec<Operand>, to: Type) -> Result<Vec<Operand>, Mistake> {
        let peer = operands.iter().find(|operand| operand.constant().is_none());
        let notation = peer.map(|peer| peer.notation.clone());
        let convert = |mut operand: Operand| {
            // A literal time may be spelt as those of the column beside it are.
            if to == Type::Time
                && operand.constant().is_some()
                && let Some(notation) = &notation
            {
                operand.notation = notation.clone();
            }
            self.convert(operand, to)
        };
        operands.into_iter().map(convert).collect()
    }

    /// Each row takes the first of the `values` whose condition holds. Those beyond the last
    /// condition have none, and are taken if they are not missing.
    pub fn choice(
        &mut self,
        place: &Place,
        conditions: Vec<Operand>,
        values: Vec<Operand>,
    ) -> Result<Operand, Mistake> {
        let mut operands = self.unify_choices(values)?;
        let typed = operands[0].typed;
        let value_count = operands.len();
        for condition in conditions {
            operands.push(self.convert(condition, Type::Boolean)?);
        }
        self.combine(place, operands, typed, |mut values, _| {
            let mut conditions = values.split_off(value_count).into_iter().map(Operand::into_node);
            let branch =
                |value: Operand| Branch { condition: conditions.next(), value: value.into_node() };
            Box::new(Choice::new(values.into_iter().map(branch).collect(), typed.shape()))
        })
    }
}
