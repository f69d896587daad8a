//! Makes the operands of constants, of calls and of logic.

use std::path::PathBuf;

use record::{Column, Mention, Notation, Uses};

use super::operand::{Body, Operand, Type};
use crate::eval::{Argument, Call, CallNode, Kernel, Logic, Node, Outcome, Shortcut, Value};
use crate::mistake::{Mistake, Place, Source};

pub struct Builder<'a> {
    pub source: &'a Source,
    /// The table's zone and year, with the standard spelling of numbers and times.
    pub standard: Notation,
    /// Whether the table is JSON, in which a field may be an array.
    pub is_json: bool,
    /// A pipeline's table of what the user calls each file.
    pub file_names: Option<PathBuf>,
    /// Whether the source is a condition in the short form.
    pub is_short_form: bool,
    pub uses: &'a mut Uses,
}

/// What is left of a notation for values that Tabmill writes itself.
pub fn standard(notation: &Notation) -> Notation {
    Notation { zone: notation.zone, year: notation.year, ..Notation::default() }
}

impl Builder<'_> {
    /// Lets the probe check a column of the file that is named at this place.
    pub fn note_mention(&mut self, column: Column, place: &Place) {
        let shown = self.source.shown(place);
        self.uses.mentions.push(Mention { column, shown, is_in_expression: !self.is_short_form });
    }

    pub fn constant(&self, value: Value, typed: Type, place: &Place) -> Operand {
        let breaks_field = |text: &Vec<u8>| text.iter().any(|byte| b"\t\n\r".contains(byte));
        let may_hold_any_bytes = match &value {
            Value::Text(text) => breaks_field(text),
            Value::List(items) => items.iter().any(breaks_field),
            _ => false,
        };
        let notation = self.standard.clone();
        Operand {
            typed,
            body: Body::Constant(value),
            place: place.clone(),
            notation,
            may_hold_any_bytes,
        }
    }

    pub fn text(&self, text: &str, place: &Place) -> Operand {
        let value = if text.is_empty() { Value::Missing } else { Value::Text(text.into()) };
        self.constant(value, Type::Text, place)
    }

    /// A call whose result is missing wherever an argument is. The arguments must have the types
    /// that `kernel` reads.
    pub fn call(
        &self,
        place: &Place,
        arguments: Vec<Operand>,
        result: Type,
        kernel: impl for<'a> FnMut(Call<'a>) -> Outcome<'a> + 'static,
    ) -> Result<Operand, Mistake> {
        self.any_call(place, arguments, &|_| false, result, Box::new(kernel), Shortcut::None)
    }

    /// As [`Self::call`], for numbers.
    pub fn call_with_shortcut(
        &self,
        place: &Place,
        arguments: Vec<Operand>,
        result: Type,
        shortcut: Shortcut,
        kernel: impl for<'a> FnMut(Call<'a>) -> Outcome<'a> + 'static,
    ) -> Result<Operand, Mistake> {
        self.any_call(place, arguments, &|_| false, result, Box::new(kernel), shortcut)
    }

    /// As [`Self::call`], but the kernel runs even without the arguments at some indices.
    pub fn call_with_missing(
        &self,
        place: &Place,
        arguments: Vec<Operand>,
        may_be_missing: impl Fn(usize) -> bool,
        result: Type,
        kernel: Kernel,
    ) -> Result<Operand, Mistake> {
        self.any_call(place, arguments, &may_be_missing, result, kernel, Shortcut::None)
    }

    fn any_call(
        &self,
        place: &Place,
        arguments: Vec<Operand>,
        may_be_missing: &dyn Fn(usize) -> bool,
        result: Type,
        kernel: Kernel,
        shortcut: Shortcut,
    ) -> Result<Operand, Mistake> {
        let label = self.source.label(place);
        self.combine(place, arguments, result, |arguments, notation| {
            let argument = |(index, operand): (usize, Operand)| {
                // A conversion has the place of its argument, and shows the value by itself.
                let is_shown = operand.constant().is_none() && operand.place != *place;
                let label = is_shown.then(|| self.source.label(&operand.place));
                Argument { node: operand.into_node(), may_be_missing: may_be_missing(index), label }
            };
            let arguments = arguments.into_iter().enumerate().map(argument).collect();
            Box::new(CallNode::new(label, arguments, kernel, shortcut, notation.zone))
        })
    }

    /// The operand of the node that `build` makes of some others. It is given its own notation.
    pub fn combine(
        &self,
        place: &Place,
        operands: Vec<Operand>,
        typed: Type,
        build: impl FnOnce(Vec<Operand>, &Notation) -> Box<dyn Node>,
    ) -> Result<Operand, Mistake> {
        let is_constant = operands.iter().all(|operand| operand.constant().is_some());
        let may_hold_any_bytes = operands.iter().any(|operand| operand.may_hold_any_bytes);
        // A piece of a field is spelt as the field is.
        let has_text = |typed: Type| typed.is_textual() || typed == Type::List;
        let mut variables = operands.iter().filter(|operand| operand.constant().is_none());
        let notation = match variables.clone().find(|operand| has_text(operand.typed)) {
            Some(text) if has_text(typed) => text.notation.clone(),
            _ => standard(variables.next().map_or(&self.standard, |first| &first.notation)),
        };

        let mut node = build(operands, &notation);
        if is_constant {
            let value = Value::of_node(&mut *node);
            // The carets show the call, so the message need not start with it.
            let own_start = format!("{}: ", self.source.label(place));
            let value = value.map_err(|error| {
                let message = error.to_string();
                Mistake::new(place, message.strip_prefix(&own_start).unwrap_or(&message))
            })?;
            return Ok(self.constant(value, typed, place));
        }
        let may_hold_any_bytes = may_hold_any_bytes && has_text(typed);
        Ok(Operand {
            typed,
            body: Body::Computed(node),
            place: place.clone(),
            notation,
            may_hold_any_bytes,
        })
    }

    /// `join` is [`Logic::All`] or [`Logic::Any`]. The operands must be booleans.
    pub fn join(
        &self,
        place: &Place,
        operands: Vec<Operand>,
        join: fn(Vec<Box<dyn Node>>) -> Logic,
    ) -> Result<Operand, Mistake> {
        self.combine(place, operands, Type::Boolean, |operands, _| {
            Box::new(join(operands.into_iter().map(Operand::into_node).collect()))
        })
    }

    /// A boolean that is false where it was missing.
    pub fn two_valued(&self, test: Operand) -> Result<Operand, Mistake> {
        self.join(&test.place.clone(), vec![test], Logic::All)
    }

    /// The operand must be a boolean.
    pub fn not(&self, place: &Place, negated: Operand) -> Result<Operand, Mistake> {
        self.test(place, negated, Logic::Not)
    }

    pub fn is_missing(&self, place: &Place, value: Operand) -> Result<Operand, Mistake> {
        self.test(place, value, Logic::IsMissing)
    }

    fn test(
        &self,
        place: &Place,
        operand: Operand,
        test: fn(Box<dyn Node>) -> Logic,
    ) -> Result<Operand, Mistake> {
        self.combine(place, vec![operand], Type::Boolean, |mut operands, _| {
            Box::new(test(operands.remove(0).into_node()))
        })
    }
}
