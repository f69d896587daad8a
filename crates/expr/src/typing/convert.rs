//! From one type to another: by itself where an operator needs that, or by a cast.

use protocol::text::excerpt;
use record::time;
use record::{Decimal, JsonEditor, Kind, Rounding, Spelling, push_json_string};

use super::builder::Builder;
use super::operand::{Body, Operand, Type};
use crate::eval::{Arguments, Call, Outcome, Problem, Shortcut, Value};
use crate::mistake::Mistake;

/// What becomes of a value that cannot be converted.
#[derive(Clone, Copy, PartialEq)]
pub enum OnMisfit {
    BadRow,
    Missing,
}

impl OnMisfit {
    #[inline]
    fn check<T>(
        self,
        value: Option<T>,
        problem: impl FnOnce() -> String,
    ) -> Result<Option<T>, Problem> {
        if value.is_none() && self == OnMisfit::BadRow { Err(problem().into()) } else { Ok(value) }
    }
}

impl Builder<'_> {
    /// Anything can be text, and text can be anything. Other types do not mix unless they are cast.
    pub fn convert(&mut self, operand: Operand, to: Type) -> Result<Operand, Mistake> {
        // A column of numbers may count seconds, as it does for a bucket.
        let is_read_as_time = to == Type::Time && operand.own_column().is_some();
        let from = operand.typed;
        if from == to
            || from == Type::Missing
            || from.is_textual()
            || to.is_textual()
            || is_read_as_time
        {
            return self.cast(operand, to, OnMisfit::BadRow);
        }
        let hint = match (from, to) {
            (Type::Number, Type::Time) => "; to_timestamp() makes one of seconds since 1970",
            (Type::Time, Type::Number) => "; see date_diff(), epoch() and + interval 1 day",
            (Type::Number, Type::Boolean) => "; compare it with something",
            (Type::Boolean, Type::Number) => "; ::num makes it 1 or 0",
            _ => "",
        };
        Err(Mistake::new(&operand.place, format!("this is {from}, but {to} is needed{hint}")))
    }

    pub fn cast(
        &mut self,
        operand: Operand,
        to: Type,
        on_misfit: OnMisfit,
    ) -> Result<Operand, Mistake> {
        let from = operand.typed;
        let place = operand.place.clone();
        if from == to
            || (from.is_textual() && to.is_textual())
            || operand.constant() == Some(&Value::Missing)
        {
            return Ok(Operand { typed: to, ..operand });
        }
        let operand = match self.read_as(operand, to, on_misfit) {
            Ok(read) => return Ok(read),
            Err(operand) => *operand,
        };
        if from.is_textual() {
            return self.parse(operand, to, on_misfit);
        }
        let kernel: for<'a> fn(Call<'a>) -> Outcome<'a> = match (from, to) {
            (Type::Number, Type::Text | Type::Untyped) => {
                return self.call_with_shortcut(
                    &place,
                    vec![operand],
                    to,
                    Shortcut::Write,
                    write_number,
                );
            }
            (Type::Time, Type::Text | Type::Untyped) => write_time,
            (Type::Boolean, Type::Text | Type::Untyped) => write_boolean,
            (Type::List, Type::Text | Type::Untyped) => write_list,
            (Type::Number, Type::Time) => time_of_seconds,
            (Type::Time, Type::Number) => seconds_of_time,
            (Type::Number, Type::Boolean) => {
                |call| call.booleans(|a| Ok(a.number(0).sign().is_ne()))
            }
            (Type::Boolean, Type::Number) => |call| call.counts(|a| a.boolean(0).into()),
            _ => {
                return Err(Mistake::new(
                    &place,
                    format!("this is {from}, which cannot become {to}"),
                ));
            }
        };
        self.call(&place, vec![operand], to, kernel)
    }

    /// Has a column read straight as this type. Anything else is given back.
    fn read_as(
        &mut self,
        mut operand: Operand,
        to: Type,
        on_misfit: OnMisfit,
    ) -> Result<Operand, Box<Operand>> {
        let from = operand.typed;
        let Body::Column(used) = &mut operand.body else { return Err(Box::new(operand)) };
        // Once a column has been cast, it is the value that counts and no longer its text.
        let is_as_read = used.column.kind.is_none_or(|kind| kind == Kind::Text);
        let is_readable = match to {
            Type::Untyped | Type::Text => is_as_read,
            Type::Number => from.is_textual(),
            Type::Time => from.is_textual() || (is_as_read && !used.is_derived),
            Type::Missing | Type::Boolean | Type::List => false,
        };
        if !is_readable {
            return Err(Box::new(operand));
        }
        used.is_lenient = on_misfit == OnMisfit::Missing;
        if to == Type::Number {
            used.column.kind = Some(Kind::Number);
        } else if to == Type::Time {
            used.column.kind = Some(Kind::Time(None));
            if !used.is_derived {
                self.note_mention(used.column.clone(), &operand.place);
            }
        }
        Ok(Operand { typed: to, ..operand })
    }

    fn parse(&mut self, text: Operand, to: Type, on_misfit: OnMisfit) -> Result<Operand, Mistake> {
        let place = text.place.clone();
        let spelling = Spelling::new(&text.notation);
        // The flags say how the file is written, so a message about a literal must not name them.
        let is_literal = text.constant().is_some();
        let explain = move |spelling: &Spelling, text: &[u8], kind| match kind {
            Kind::Number if is_literal => format!("{} is not a number", excerpt(text)),
            _ if is_literal => format!("{} is not a time such as 2024-03-04 10:00", excerpt(text)),
            _ => format!("{} {}", excerpt(text), spelling.explain_without_marks(text, kind)),
        };
        match to {
            Type::Number => self.call(&place, vec![text], to, move |call| {
                call.numbers(|a| {
                    let problem = || explain(&spelling, a.text(0), Kind::Number);
                    on_misfit.check(spelling.number(a.text(0)), problem)
                })
            }),
            Type::Time => self.call(&place, vec![text], to, move |call| {
                call.times(|a| {
                    let times = &spelling.times;
                    let mut moment = times.parse(a.text(0));
                    if is_literal {
                        moment = moment.or_else(|| times.parse_standard(a.text(0)));
                    }
                    on_misfit.check(moment, || explain(&spelling, a.text(0), Kind::Time(None)))
                })
            }),
            Type::Boolean => self.call(&place, vec![text], to, move |call| {
                call.booleans_or_missing(|a| {
                    let problem = || format!("{} is neither true nor false", excerpt(a.text(0)));
                    on_misfit.check(parse_boolean(a.text(0)), problem)
                })
            }),
            _ => {
                let mut editor = JsonEditor::default();
                let list =
                    self.call(&place, vec![text], to, move |call| parse_list(call, &mut editor))?;
                // An escape in a JSON string may stand for any byte.
                Ok(Operand { may_hold_any_bytes: true, ..list })
            }
        }
    }

    /// A value as the text that Tabmill writes for it. For a column of numbers or times, that
    /// is not the text of its field.
    pub fn written(&mut self, mut operand: Operand) -> Result<Operand, Mistake> {
        if let Body::Column(used) = &mut operand.body {
            used.column.kind.get_or_insert(used.field.typed.kind);
        }
        self.convert(operand, Type::Text)
    }

    /// Rounds a number to a whole one.
    pub fn rounded(&self, number: Operand) -> Result<Operand, Mistake> {
        self.call(&number.place.clone(), vec![number], Type::Number, |call| {
            call.numbers(|a| Ok(Some(a.number(0).round(0, Rounding::HalfAwayFromZero))))
        })
    }
}

fn parse_boolean(text: &[u8]) -> Option<bool> {
    let is_among =
        |words: [&str; 5]| words.iter().any(|word| text.eq_ignore_ascii_case(word.as_bytes()));
    if is_among(["true", "t", "yes", "y", "1"]) {
        return Some(true);
    }
    is_among(["false", "f", "no", "n", "0"]).then_some(false)
}

fn parse_list<'a>(call: Call<'a>, editor: &mut JsonEditor) -> Outcome<'a> {
    call.lists(|a, items| {
        let mut outcome = Ok(());
        let is_array = editor.each_item(a.text(0), |item| {
            if outcome.is_ok() {
                outcome = items.push(item);
            }
        });
        outcome?;
        is_array.ok_or_else(|| {
            let text = excerpt(a.text(0));
            format!("{text} is not a list; that is a JSON array, or what string_split() gives")
                .into()
        })
    })
}

fn write_number(call: Call) -> Outcome {
    call.texts(|a, into| {
        a.number(0).write(into);
        Ok(())
    })
}

fn write_time(call: Call) -> Outcome {
    let zone = call.zone;
    // Neighbouring rows often have the same time, which is then only copied.
    let mut last_time = None;
    let mut last_text = 0..0;
    call.texts(|a, into| {
        if last_time.replace(a.time(0)) == Some(a.time(0)) {
            into.extend_from_within(last_text.clone());
            return Ok(());
        }
        let start = into.len();
        time::write(&time::to_seconds(a.time(0)), zone, into);
        last_text = start..into.len();
        Ok(())
    })
}

fn write_boolean(call: Call) -> Outcome {
    call.texts(|a, into| {
        into.extend_from_slice(if a.boolean(0) { b"true" } else { b"false" });
        Ok(())
    })
}

fn write_list(call: Call) -> Outcome {
    call.texts(|a, into| {
        into.push(b'[');
        for item in a.list(0).iter() {
            push_json_string(item, into);
            into.push(b',');
        }
        into.pop_if(|last| *last == b',');
        into.push(b']');
        Ok(())
    })
}

pub fn time_of_seconds(call: Call) -> Outcome {
    call.times(|a| time_at(a, &Decimal::new(1, 0)))
}

/// The time that lies so many of a `unit` of seconds after 1970 as the first argument says.
pub fn time_at(a: Arguments, unit: &Decimal) -> Result<Option<time::Moment>, Problem> {
    time::from_seconds(&(a.number(0) * unit)).map(Some).ok_or_else(Problem::outside_calendar)
}

pub fn seconds_of_time(call: Call) -> Outcome {
    call.numbers(|a| Ok(Some(time::to_seconds(a.time(0)))))
}
