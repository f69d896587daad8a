//! What the table says of one function.

use record::{Decimal, FixedPoint};

use crate::eval::{Call, Kernel, Outcome, Shortcut, Value};
use crate::mistake::{Mistake, Place};
use crate::typing::{Builder, Operand, Type};

pub struct Function {
    pub name: &'static str,
    pub(crate) parameters: &'static [Parameter],
    /// For [`Code::Built`] this is the usual type, and the code has the last word.
    pub(crate) result: Type,
    pub(crate) code: Code,
    /// One line, without a full stop.
    pub help: &'static str,
    /// An expression that names no column, and what a column derived from it prints.
    pub example: (&'static str, &'static str),
}

pub enum Code {
    /// It needs nothing but its arguments.
    Plain(for<'a> fn(Call<'a>) -> Outcome<'a>),
    /// As `Plain`, but its text may have a tab or a line break where its arguments have none.
    Decoding(for<'a> fn(Call<'a>) -> Outcome<'a>),
    /// As `Plain`, with the same operation on numbers in fixed point.
    Arithmetic(
        for<'a> fn(Call<'a>) -> Outcome<'a>,
        fn(&FixedPoint, &FixedPoint) -> Option<FixedPoint>,
    ),
    /// It prepares its constant arguments once, as in compiling a regular expression.
    Prepared(fn(&[Operand]) -> Result<Kernel, Mistake>),
    /// It builds its own node, since its types or its operands' turns depend on each other.
    Built(fn(&mut Builder, &Place, Vec<Operand>) -> Result<Operand, Mistake>),
}

#[derive(Clone, Copy)]
pub struct Parameter {
    name: &'static str,
    /// What an argument is converted to. Without one, it is left as it is.
    typed: Option<Type>,
    is_whole: bool,
    is_optional: bool,
    is_repeated: bool,
    /// Whether the function has a value even where this argument is missing, or is `''`.
    may_be_missing: bool,
}

pub const fn any(name: &'static str) -> Parameter {
    Parameter {
        name,
        typed: None,
        is_whole: false,
        is_optional: false,
        is_repeated: false,
        may_be_missing: false,
    }
}

pub const fn text(name: &'static str) -> Parameter {
    Parameter { typed: Some(Type::Text), ..any(name) }
}

pub const fn number(name: &'static str) -> Parameter {
    Parameter { typed: Some(Type::Number), ..any(name) }
}

pub const fn whole(name: &'static str) -> Parameter {
    Parameter { is_whole: true, ..number(name) }
}

pub const fn time(name: &'static str) -> Parameter {
    Parameter { typed: Some(Type::Time), ..any(name) }
}

pub const fn list(name: &'static str) -> Parameter {
    Parameter { typed: Some(Type::List), ..any(name) }
}

impl Parameter {
    pub const fn optional(self) -> Parameter {
        Parameter { is_optional: true, ..self }
    }

    /// The last parameter may take one argument or more.
    pub const fn repeated(self) -> Parameter {
        Parameter { is_repeated: true, ..self }
    }

    pub const fn or_missing(self) -> Parameter {
        Parameter { may_be_missing: true, ..self }
    }
}

impl Function {
    /// The function with its parameters, as in `substr(text, start[, count])`.
    pub fn usage(&self) -> String {
        let mut usage = format!("{}(", self.name);
        for (index, Parameter { name, is_optional, is_repeated, .. }) in
            self.parameters.iter().enumerate()
        {
            let comma = if index > 0 { ", " } else { "" };
            let more = if *is_repeated { ", ..." } else { "" };
            usage += &if *is_optional {
                format!("[{comma}{name}]")
            } else {
                format!("{comma}{name}{more}")
            };
        }
        usage + ")"
    }

    pub(crate) fn check_count(&self, count: usize, place: &Place) -> Result<(), Mistake> {
        let least = self.parameters.iter().filter(|parameter| !parameter.is_optional).count();
        let has_most = !self.parameters.iter().any(|parameter| parameter.is_repeated);
        let amount = if count < least {
            "few"
        } else if has_most && count > self.parameters.len() {
            "many"
        } else {
            return Ok(());
        };
        Err(Mistake::new(place, format!("these are too {amount} arguments for {}", self.usage())))
    }

    fn parameter(&self, index: usize) -> &Parameter {
        &self.parameters[index.min(self.parameters.len() - 1)]
    }

    /// The operand of a call with as many arguments as the function takes.
    pub(crate) fn apply(
        &self,
        builder: &mut Builder,
        place: &Place,
        given: Vec<Operand>,
    ) -> Result<Operand, Mistake> {
        let mut arguments = Vec::new();
        for (index, mut argument) in given.into_iter().enumerate() {
            let parameter = self.parameter(index);
            if let Some(typed) = parameter.typed {
                argument = builder.convert(argument, typed)?;
            }
            if parameter.is_whole && constant_number(&argument).is_some_and(|n| !n.is_whole()) {
                return Err(Mistake::new(&argument.place, "this must be a whole number"));
            }
            arguments.push(argument);
        }
        let kernel = match self.code {
            Code::Plain(code) | Code::Decoding(code) => Box::new(code),
            Code::Arithmetic(code, in_fixed_point) => {
                let shortcut = Shortcut::Arithmetic(in_fixed_point);
                return builder.call_with_shortcut(place, arguments, self.result, shortcut, code);
            }
            Code::Prepared(prepare) => prepare(&arguments)?,
            Code::Built(build) => return build(builder, place, arguments),
        };
        let may_be_missing = |index| self.parameter(index).may_be_missing;
        let mut result =
            builder.call_with_missing(place, arguments, may_be_missing, self.result, kernel)?;
        result.may_hold_any_bytes |= matches!(self.code, Code::Decoding(_));
        Ok(result)
    }
}

/// Helps the compiler to see that a closure is a [`Kernel`].
pub fn kernel(
    code: impl for<'a> FnMut(Call<'a>) -> Outcome<'a> + 'static,
) -> Result<Kernel, Mistake> {
    Ok(Box::new(code))
}

pub fn constant_number(argument: &Operand) -> Option<&Decimal> {
    match argument.constant()? {
        Value::Number(number) => Some(number),
        _ => None,
    }
}

/// An argument that a function prepares once. `what` names it in the message if it is no constant.
pub fn constant_text<'a>(argument: &'a Operand, what: &str) -> Result<&'a str, Mistake> {
    let text = argument.constant_text().and_then(|text| str::from_utf8(text).ok());
    text.ok_or_else(|| {
        let problem = format!("{what} must be the same in all rows, so write it in single quotes");
        Mistake::new(&argument.place, problem)
    })
}
