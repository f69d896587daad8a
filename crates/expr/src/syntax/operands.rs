//! What an operator works on: a literal, a column, a call, a `case`, or anything in parentheses.

use record::{Comparison, Decimal};
use winnow::Parser;
use winnow::combinator::{alt, delimited, opt, peek, preceded, repeat, separated, terminated};

use super::tokens::{self, Failure, Input, Parsed, expect, keyword, sign, since, start, word};
use super::tree::{Expr, Form, Target};
use crate::mistake::{Mistake, Place};
use crate::unit::Unit;

/// The parser of a whole expression. It is passed in, since it is built on this module.
pub type Nested = fn(&mut Input) -> Parsed<Expr>;

/// The form of an operand, and its own operands.
type Parts = (Form, Vec<Expr>);

pub fn operand(input: &mut Input, nested: Nested) -> Parsed<Expr> {
    let first = start(input)?;
    if let Some(inside) = opt(in_parentheses(nested)).parse_next(input)? {
        return Ok(inside);
    }
    let by_first_word: [fn(&mut Input, Nested) -> Parsed<Parts>; 7] =
        [case, interval, cast, extract, typed_text, call, leaf];
    for parse in by_first_word {
        let found = opt(|input: &mut Input| parse(input, nested)).parse_next(input)?;
        if let Some((form, operands)) = found {
            return Ok(Expr::new(form, operands, since(first, input))?);
        }
    }
    Err(tokens::unexpected(input, "a value"))
}

fn in_parentheses<'a, T>(
    inside: impl Parser<Input<'a>, T, Failure>,
) -> impl Parser<Input<'a>, T, Failure> {
    delimited(sign("("), inside, expect(sign(")"), "a closing parenthesis"))
}

/// One or more expressions in parentheses, with commas between them.
pub fn arguments<'a>(nested: Nested) -> impl Parser<Input<'a>, Vec<Expr>, Failure> {
    let end = expect(sign(")"), "a comma, or a closing parenthesis");
    delimited(sign("("), separated(1.., nested, sign(",")), end)
}

fn leaf(input: &mut Input, _: Nested) -> Parsed<Parts> {
    let form = alt((
        tokens::number.map(Form::Number),
        tokens::text.map(Form::Text),
        keyword("null").value(Form::Null),
        keyword("true").value(Form::Boolean(true)),
        keyword("false").value(Form::Boolean(false)),
        tokens::numbered_column.map(Form::Column),
        tokens::name.map(Form::Column),
    ))
    .parse_next(input)?;
    Ok((form, Vec::new()))
}

fn call(input: &mut Input, nested: Nested) -> Parsed<Parts> {
    let name = terminated(word, peek(sign("("))).parse_next(input)?;
    let none = (sign("("), sign(")")).value(Vec::new());
    Ok((Form::Call(name.to_lowercase()), alt((none, arguments(nested))).parse_next(input)?))
}

/// `case x when 1 then ...` is spelt out as `case when x = 1 then ...`.
fn case(input: &mut Input, mut nested: Nested) -> Parsed<Parts> {
    keyword("case").parse_next(input)?;
    let has_subject = opt(peek(keyword("when"))).parse_next(input)?.is_none();
    let subject = if has_subject { Some(nested.parse_next(input)?) } else { None };

    let branch = (keyword("when"), nested, expect(keyword("then"), "then"), nested);
    let branches: Vec<_> = expect(repeat(1.., branch), "when").parse_next(input)?;
    if let Some(subject) = &subject {
        subject.check_copies(branches.len())?;
    }
    let mut operands = Vec::new();
    for (_, mut condition, _, value) in branches {
        if let Some(subject) = subject.clone() {
            let place = condition.place.clone();
            condition =
                Expr::new(Form::Compare(Comparison::Equal), vec![subject, condition], place)?;
        }
        operands.extend([condition, value]);
    }
    operands.extend(opt(preceded(keyword("else"), nested)).parse_next(input)?);
    expect(keyword("end"), "when, else or end").parse_next(input)?;
    Ok((Form::Case, operands))
}

/// `cast(x as num)`, or the same with `try_cast`.
fn cast(input: &mut Input, nested: Nested) -> Parsed<Parts> {
    let word = alt((keyword("cast"), keyword("try_cast")));
    let inside = (nested, expect(keyword("as"), "as"), target);
    let (word, (value, _, target)) = (word, in_parentheses(inside)).parse_next(input)?;
    Ok((Form::Cast { target, is_lenient: word == "try_cast" }, vec![value]))
}

pub fn target(input: &mut Input) -> Parsed<Target> {
    let types = "a type: num, text, time, integer, date or boolean";
    expect(word.verify_map(target_by_name), types).parse_next(input)
}

fn target_by_name(name: &str) -> Option<Target> {
    Some(match name.to_ascii_lowercase().as_str() {
        "text" | "varchar" | "string" => Target::Text,
        "num" | "number" | "numeric" | "decimal" | "double" | "float" | "real" => Target::Number,
        "int" | "integer" | "bigint" => Target::Integer,
        "time" | "timestamp" | "timestamptz" | "datetime" => Target::Time,
        "date" => Target::Date,
        "bool" | "boolean" => Target::Boolean,
        _ => return None,
    })
}

/// `date '2024-03-04'`, which is a cast.
fn typed_text(input: &mut Input, _: Nested) -> Parsed<Parts> {
    let text = preceded(start, tokens::text.with_span());
    let (target, (text, place)) = (word.verify_map(target_by_name), text).parse_next(input)?;
    Ok((Form::Cast { target, is_lenient: false }, vec![Expr::leaf(Form::Text(text), place)]))
}

/// `extract(hour from t)`, which is `hour(t)`.
fn extract(input: &mut Input, nested: Nested) -> Parsed<Parts> {
    let part = expect(word, "a part of a time, such as hour");
    let inside = in_parentheses((part, expect(keyword("from"), "from"), nested));
    let (part, _, time) = preceded(keyword("extract"), inside).parse_next(input)?;
    Ok((Form::Call(part.to_lowercase()), vec![time]))
}

/// `interval 90 minute`, `interval (n) day` or `interval '1 day 6 hours'`. With nothing of the
/// kind after it, the word is a column's name.
fn interval(input: &mut Input, nested: Nested) -> Parsed<Parts> {
    terminated(keyword("interval"), start).parse_next(input)?;
    let mut unit = expect(word.verify_map(Unit::from_name), Unit::EXPECTED);
    let count = match opt(tokens::text.with_span()).parse_next(input)? {
        Some((text, place)) => match Decimal::parse(text.as_bytes(), b'.') {
            Ok(count) => Expr::leaf(Form::Number(count), place),
            Err(_) => return Ok(interval_in_text(&text, &place)?),
        },
        None => {
            let number = tokens::number.with_span();
            let number = number.map(|(count, place)| Expr::leaf(Form::Number(count), place));
            alt((number, in_parentheses(nested))).parse_next(input)?
        }
    };
    Ok((Form::Interval(vec![unit.parse_next(input)?]), vec![count]))
}

fn interval_in_text(text: &str, place: &Place) -> Result<Parts, Mistake> {
    let mut units = Vec::new();
    let mut counts = Vec::new();
    let mut rest = text.trim();
    while units.is_empty() || !rest.is_empty() {
        let (count, from_unit) = rest.split_at(rest.find(char::is_alphabetic).unwrap_or(0));
        let unit_len = from_unit.find(|c: char| !c.is_alphabetic()).unwrap_or(from_unit.len());
        let (unit, later) = from_unit.split_at(unit_len);
        let count = Decimal::parse(count.as_bytes(), b'.').ok();
        let Some((count, unit)) = count.zip(Unit::from_name(unit)) else {
            let problem = format!("an interval is a number and then {}", Unit::EXPECTED);
            return Err(Mistake::new(place, problem));
        };
        units.push(unit);
        counts.push(Expr::leaf(Form::Number(count), place.clone()));
        rest = later;
    }
    Ok((Form::Interval(units), counts))
}
