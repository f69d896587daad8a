//! Checks and types the tree of an expression, from its leaves up.

use record::{Column, Comparison, Decimal, Format, Kind, Notation, Table, Uses};

use crate::eval::{Logic, Value};
use crate::functions;
use crate::mistake::{Mistake, Place, Source};
use crate::syntax::{Expr, Form, Target};
use crate::typing::{Body, Builder, ColumnInUse, OnMisfit, Operand, Type, standard};
use crate::unit::Unit;

/// The columns that an expression can name.
pub struct Scope<'a> {
    pub table: &'a mut dyn Table,
    /// Whether columns must exist, and will be read. Otherwise only their types are wanted.
    pub is_binding: bool,
    /// What is known of each derived column so far, beyond what the table has.
    pub derived: Vec<DerivedType>,
}

#[derive(Clone, Copy)]
pub struct DerivedType {
    pub typed: Type,
    pub may_hold_any_bytes: bool,
}

pub struct Checker<'a, 'l> {
    pub scope: &'a mut Scope<'l>,
    pub builder: Builder<'a>,
}

/// Checks the names of the functions and the numbers of their arguments, which needs no table.
pub fn check_calls(expr: &Expr) -> Result<(), Mistake> {
    for part in expr.all() {
        if let Form::Call(name) = &part.form {
            functions::find(name, &part.place)?.check_count(part.operands.len(), &part.place)?;
        }
    }
    Ok(())
}

impl<'a, 'l> Checker<'a, 'l> {
    pub fn new(scope: &'a mut Scope<'l>, source: &'a Source, uses: &'a mut Uses) -> Self {
        let description = scope.table.description();
        let builder = Builder {
            source,
            standard: standard(&description.notation),
            is_json: matches!(description.format(), Format::Json | Format::Jsonl),
            file_names: scope.table.file_names().map(Into::into),
            is_short_form: false,
            uses,
        };
        Checker { scope, builder }
    }

    /// The expression must have passed [`check_calls`].
    pub fn check(&mut self, expr: &Expr) -> Result<Operand, Mistake> {
        let Expr { form, operands, place, .. } = expr;
        let constant = |value, typed| Ok(self.builder.constant(value, typed, place));
        match form {
            Form::Null => constant(Value::Missing, Type::Missing),
            Form::Boolean(value) => constant(Value::Boolean(*value), Type::Boolean),
            Form::Number(number) => constant(Value::Number(number.clone()), Type::Number),
            Form::Text(text) => Ok(self.builder.text(text, place)),
            Form::Column(column) => self.column(column, place),
            Form::Call(name) => {
                let arguments = self.check_all(operands)?;
                functions::find(name, place)?.apply(&mut self.builder, place, arguments)
            }
            Form::Operator(sign) => self.operator(sign, operands, place),
            Form::Compare(comparison) => {
                self.compare(*comparison, &operands[0], &operands[1], place)
            }
            Form::And | Form::Or => {
                let conditions =
                    operands.iter().map(|operand| self.check_as(operand, Type::Boolean));
                let conditions = conditions.collect::<Result<_, _>>()?;
                self.builder.join(
                    place,
                    conditions,
                    if *form == Form::And { Logic::All } else { Logic::Any },
                )
            }
            Form::Not => {
                let negated = self.check_as(&operands[0], Type::Boolean)?;
                self.builder.not(place, negated)
            }
            Form::IsNull => self.is_missing(&operands[0], place),
            Form::In => self.is_among(operands, place),
            Form::Case => self.case(operands, place),
            Form::Cast { target, is_lenient } => {
                let on_misfit = if *is_lenient { OnMisfit::Missing } else { OnMisfit::BadRow };
                self.cast(&operands[0], *target, on_misfit, place)
            }
            Form::Interval(_) => Err(Mistake::new(
                place,
                "an interval can only be added to a time, or taken from one",
            )),
        }
    }

    pub fn check_as(&mut self, expr: &Expr, typed: Type) -> Result<Operand, Mistake> {
        let operand = self.check(expr)?;
        self.builder.convert(operand, typed)
    }

    fn check_all(&mut self, exprs: &[Expr]) -> Result<Vec<Operand>, Mistake> {
        exprs.iter().map(|expr| self.check(expr)).collect()
    }

    /// A column as an operand of its own type.
    pub fn column(&mut self, column: &Column, place: &Place) -> Result<Operand, Mistake> {
        let (operand, derived) = self.field(column, place)?;
        match derived {
            // The text of these is read, and made into what it was again.
            Some(typed @ (Type::Boolean | Type::List)) => {
                let may_hold_any_bytes = operand.may_hold_any_bytes;
                Ok(Operand { may_hold_any_bytes, ..self.builder.convert(operand, typed)? })
            }
            _ => Ok(operand),
        }
    }

    /// A column as text, a number or a time, and its own type if it is a derived one.
    pub fn field(
        &mut self,
        column: &Column,
        place: &Place,
    ) -> Result<(Operand, Option<Type>), Mistake> {
        let Scope { table, is_binding, derived } = &mut *self.scope;
        let column = table.settled(column);
        let field = if *is_binding { table.field(&column) } else { table.unbound_field(&column) };
        let field = field.map_err(|error| Mistake::new(place, format!("{error:#}")))?;
        let derived = table.derived_index(&column).map(|index| derived[index]);
        if derived.is_none() {
            self.builder.note_mention(column.clone(), place);
        }

        let is_text =
            column.kind.is_some() || derived.is_some_and(|known| known.typed != Type::Untyped);
        let typed = match field.typed.kind {
            Kind::Number => Type::Number,
            Kind::Time(_) => Type::Time,
            Kind::Text if is_text => Type::Text,
            Kind::Text => Type::Untyped,
        };
        let notation = Notation { null: Vec::new(), ..table.values_of(&column).notation };
        let used = ColumnInUse {
            column,
            field,
            is_derived: derived.is_some(),
            heeds_marks: true,
            is_lenient: false,
        };
        let operand = Operand {
            typed,
            body: Body::Column(Box::new(used)),
            place: place.clone(),
            notation,
            may_hold_any_bytes: derived.is_some_and(|known| known.may_hold_any_bytes),
        };
        Ok((operand, derived.map(|known| known.typed)))
    }

    fn operator(
        &mut self,
        sign: &str,
        operands: &[Expr],
        place: &Place,
    ) -> Result<Operand, Mistake> {
        let is_interval = |operand: &Expr| matches!(operand.form, Form::Interval(_));
        match (sign, operands) {
            ("+" | "-", [time, interval]) if is_interval(interval) => {
                self.shift(time, sign, interval, place)
            }
            ("+", [interval, time]) if is_interval(interval) => {
                self.shift(time, sign, interval, place)
            }
            _ => {
                let operands = self.check_all(operands)?;
                let result = functions::operator(sign).apply(&mut self.builder, place, operands)?;
                // `like` and `~` are comparisons, which are false of a missing value.
                if result.typed == Type::Boolean {
                    self.builder.two_valued(result)
                } else {
                    Ok(result)
                }
            }
        }
    }

    fn shift(
        &mut self,
        time: &Expr,
        sign: &str,
        interval: &Expr,
        place: &Place,
    ) -> Result<Operand, Mistake> {
        let Form::Interval(units) = &interval.form else { return self.check(interval) };
        let mut time = self.check(time)?;
        for (unit, count) in units.iter().zip(&interval.operands) {
            let zero =
                self.builder.constant(Value::Number(Decimal::ZERO), Type::Number, &count.place);
            let operands = vec![zero, self.check(count)?];
            let count =
                functions::operator(sign).apply(&mut self.builder, &count.place, operands)?;
            time = functions::shift(&mut self.builder, place, time, count, *unit)?;
        }
        Ok(time)
    }

    /// `x = ''` would be false in every row. It is taken for what it means in the short form.
    fn compare(
        &mut self,
        comparison: Comparison,
        left: &Expr,
        right: &Expr,
        place: &Place,
    ) -> Result<Operand, Mistake> {
        if !comparison.needs_order() && (is_empty_text(left) || is_empty_text(right)) {
            let test = self.is_missing(if is_empty_text(left) { right } else { left }, place)?;
            return if comparison == Comparison::Equal {
                Ok(test)
            } else {
                self.builder.not(place, test)
            };
        }
        let checked_left = self.check(left)?;
        let checked_right =
            self.check(right).map_err(|mistake| with_quotes_hint(mistake, right))?;
        self.note_quotes_hint(right);
        self.builder.compare(place, comparison, checked_left, checked_right)
    }

    /// In a keyed format, only the probe will find that a word is no column.
    fn note_quotes_hint(&mut self, value: &Expr) {
        let shown = self.builder.source.shown(&value.place);
        if let Some(hint) = quotes_hint(value)
            && let Some(mention) = self.builder.uses.mentions.last_mut()
            && mention.shown == shown
        {
            mention.shown = format!("; {hint}{shown}");
        }
    }

    fn is_missing(&mut self, value: &Expr, place: &Place) -> Result<Operand, Mistake> {
        // Whether a field has a value can be seen without reading that value.
        let value = match &value.form {
            Form::Column(column) => {
                let (field, _) = self.field(column, &value.place)?;
                self.builder.convert(field, Type::Text)?
            }
            _ => self.check(value)?,
        };
        self.builder.is_missing(place, value)
    }

    fn is_among(&mut self, operands: &[Expr], place: &Place) -> Result<Operand, Mistake> {
        let checked = self.check_all(operands)?;
        let is_listed = self.builder.is_among(place, checked)?;
        if !operands[1..].iter().any(is_empty_text) {
            return Ok(is_listed);
        }
        let is_missing = self.is_missing(&operands[0], place)?;
        self.builder.join(place, vec![is_missing, is_listed], Logic::Any)
    }

    fn case(&mut self, operands: &[Expr], place: &Place) -> Result<Operand, Mistake> {
        let mut conditions = Vec::new();
        let mut values = Vec::new();
        for branch in operands.chunks(2) {
            if let [condition, _] = branch {
                conditions.push(self.check(condition)?);
            }
            let value = &branch[branch.len() - 1];
            values.push(self.check(value).map_err(|mistake| with_quotes_hint(mistake, value))?);
        }
        self.builder.choice(place, conditions, values)
    }

    fn cast(
        &mut self,
        value: &Expr,
        target: Target,
        on_misfit: OnMisfit,
        place: &Place,
    ) -> Result<Operand, Mistake> {
        let typed = match target {
            Target::Text => Type::Text,
            Target::Number | Target::Integer => Type::Number,
            Target::Time | Target::Date => Type::Time,
            Target::Boolean => Type::Boolean,
        };
        let value = self.check(value)?;
        let mut cast = self.builder.cast(value, typed, on_misfit)?;
        if let Body::Column(used) = &mut cast.body {
            used.is_lenient |= on_misfit == OnMisfit::Missing;
            used.column.kind.get_or_insert(if typed == Type::Text {
                Kind::Text
            } else {
                used.field.typed.kind
            });
        }
        match target {
            Target::Integer => self.builder.rounded(cast),
            Target::Date => functions::truncate(&mut self.builder, place, cast, Unit::Day),
            _ => Ok(cast),
        }
    }
}

fn is_empty_text(expr: &Expr) -> bool {
    matches!(&expr.form, Form::Text(text) if text.is_empty())
}

/// Where a value is expected, a name that is no column is most likely a text without its quotes.
fn quotes_hint(value: &Expr) -> Option<String> {
    let Form::Column(column) = &value.form else { return None };
    Some(format!("if it is text, write '{}'", column.name()?))
}

fn with_quotes_hint(mistake: Mistake, value: &Expr) -> Mistake {
    match quotes_hint(value) {
        Some(hint) => Mistake { problem: format!("{}; {hint}", mistake.problem), ..mistake },
        None => mistake,
    }
}
