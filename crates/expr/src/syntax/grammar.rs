//! The operators of an expression, by recursive descent with a function for each precedence.
//!
//! From the loosest to the tightest, as in DuckDB:
//!
//! ```text
//! or    and    not    is null    = < ...    in between like    || ~    + -    * / // %    -x    ::
//! ```

use record::{Column, Comparison, Decimal};
use winnow::combinator::{alt, eof, opt, preceded, separated, terminated};
use winnow::token::take;
use winnow::{LocatingSlice, Parser};

use super::operands::{arguments, operand, target};
use super::tokens::{self, Failure, Input, Parsed, expect, keyword, sign, since, start};
use super::tree::{Expr, Form, MAX_DEPTH, too_deep};
use crate::mistake::{Mistake, Place};

/// The text travels on the command line of each task, where Linux allows little more.
const MAX_BYTES: usize = 100 << 10;

/// Parses all of `text` from the byte at `from` on.
pub fn expression(text: &str, from: usize) -> Result<Expr, Mistake> {
    parse_all(text, preceded(take(text[..from].chars().count()), nested))
}

/// Parses `NAME = EXPR`, and returns the column, where it is named, and the expression.
pub fn derivation(text: &str) -> Result<(Column, Place, Expr), Mistake> {
    let name = preceded(start, tokens::name.with_span());
    let name = expect(terminated(name, sign("=")), "NAME = EXPR");
    parse_all(text, (name, nested)).map(|((column, place), value)| (column, place, value))
}

fn parse_all<'a, T>(
    text: &'a str,
    parser: impl Parser<Input<'a>, T, Failure>,
) -> Result<T, Mistake> {
    if text.len() > MAX_BYTES {
        let problem = format!("this is longer than the limit of {} KiB", MAX_BYTES >> 10);
        return Err(Mistake::new(&(0..0), problem));
    }
    let mut input = Input { input: LocatingSlice::new(text), state: 0 };
    let end = expect((start, eof), tokens::OPERATOR_OR_END);
    terminated(parser, end).parse_next(&mut input).map_err(|failure| match failure {
        Failure::Mistake(mistake) => mistake,
        Failure::Other => Mistake::new(&(0..text.len()), "this is no expression"),
    })
}

/// A whole expression.
fn nested(input: &mut Input) -> Parsed<Expr> {
    deeper(input, |input| joined(input, "or", Form::Or, conjunction))
}

/// Each recursion of the grammar passes through here, which bounds it.
fn deeper(input: &mut Input, parse: fn(&mut Input) -> Parsed<Expr>) -> Parsed<Expr> {
    if input.state == MAX_DEPTH {
        let at = start(input)?;
        return Err(too_deep(&(at..at)).into());
    }
    input.state += 1;
    let parsed = parse(input);
    input.state -= 1;
    parsed
}

fn conjunction(input: &mut Input) -> Parsed<Expr> {
    joined(input, "and", Form::And, negation)
}

/// One operand, or several with this word between them.
fn joined(
    input: &mut Input,
    word: &'static str,
    form: Form,
    operand: fn(&mut Input) -> Parsed<Expr>,
) -> Parsed<Expr> {
    let first = start(input)?;
    let mut operands: Vec<Expr> = separated(1.., operand, keyword(word)).parse_next(input)?;
    if operands.len() == 1 {
        return Ok(operands.remove(0));
    }
    Ok(Expr::new(form, operands, since(first, input))?)
}

fn negation(input: &mut Input) -> Parsed<Expr> {
    let first = start(input)?;
    if opt(keyword("not")).parse_next(input)?.is_none() {
        return null_test(input);
    }
    let negated = deeper(input, negation)?;
    Ok(Expr::new(Form::Not, vec![negated], since(first, input))?)
}

fn negated_if(is_negated: bool, test: Expr) -> Parsed<Expr> {
    let place = test.place.clone();
    Ok(if is_negated { Expr::new(Form::Not, vec![test], place)? } else { test })
}

fn null_test(input: &mut Input) -> Parsed<Expr> {
    let first = start(input)?;
    let value = comparison(input)?;
    let rest = terminated(opt(keyword("not")), expect(keyword("null"), "null, or not null"));
    let Some(not) = opt(preceded(keyword("is"), rest)).parse_next(input)? else { return Ok(value) };
    negated_if(not.is_some(), Expr::new(Form::IsNull, vec![value], since(first, input))?)
}

fn comparison(input: &mut Input) -> Parsed<Expr> {
    let first = start(input)?;
    let left = predicate(input)?;
    let Some(comparison) = opt(tokens::comparison).parse_next(input)? else { return Ok(left) };
    let right = predicate(input)?;
    let compared = Expr::new(Form::Compare(comparison), vec![left, right], since(first, input))?;
    if let Some((_, place)) =
        opt(preceded(start, tokens::comparison.with_span())).parse_next(input)?
    {
        let problem = "a comparison has two sides; write between, or join two with `and` or `or`";
        return Err(Mistake::new(&place, problem).into());
    }
    Ok(compared)
}

/// A value, and any `in`, `between`, `like` or `ilike` that follows it.
fn predicate(input: &mut Input) -> Parsed<Expr> {
    let first = start(input)?;
    let value = concatenation(input)?;
    let words = alt((keyword("in"), keyword("between"), keyword("like"), keyword("ilike")));
    let Some((not, word)) = opt((opt(keyword("not")), words)).parse_next(input)? else {
        return Ok(value);
    };
    let test = match word {
        "in" => in_list(input, first, value)?,
        "between" => between(input, first, value)?,
        _ => {
            let mut operands = vec![value, concatenation(input)?];
            operands.extend(opt(preceded(keyword("escape"), concatenation)).parse_next(input)?);
            Expr::new(Form::Operator(word), operands, since(first, input))?
        }
    };
    negated_if(not.is_some(), test)
}

/// A list with anything but literals is spelt out as comparisons.
fn in_list(input: &mut Input, first: usize, value: Expr) -> Parsed<Expr> {
    let mut items = expect(arguments(nested), "a list in parentheses").parse_next(input)?;
    let place = since(first, input);
    if items.iter().all(Expr::is_literal) {
        items.insert(0, value);
        return Ok(Expr::new(Form::In, items, place)?);
    }
    value.check_copies(items.len())?;
    let equal = Form::Compare(Comparison::Equal);
    let test = |item| Expr::new(equal.clone(), vec![value.clone(), item], place.clone());
    let tests = items.into_iter().map(test).collect::<Result<_, _>>()?;
    Ok(Expr::new(Form::Or, tests, place)?)
}

fn between(input: &mut Input, first: usize, value: Expr) -> Parsed<Expr> {
    let least = concatenation(input)?;
    let greatest = preceded(expect(keyword("and"), "and"), concatenation).parse_next(input)?;
    let place = since(first, input);
    let test = |comparison, bound| {
        Expr::new(Form::Compare(comparison), vec![value.clone(), bound], place.clone())
    };
    let tests = vec![test(Comparison::AtLeast, least)?, test(Comparison::AtMost, greatest)?];
    Ok(Expr::new(Form::And, tests, place)?)
}

fn concatenation(input: &mut Input) -> Parsed<Expr> {
    left_to_right(input, &["||", "~", "=~", "!~"], sum)
}

fn sum(input: &mut Input) -> Parsed<Expr> {
    left_to_right(input, &["+", "-"], product)
}

fn product(input: &mut Input) -> Parsed<Expr> {
    left_to_right(input, &["*", "//", "/", "%"], signed)
}

/// Operands with any of these signs between them. A sign stands before one that it starts with.
fn left_to_right(
    input: &mut Input,
    signs: &[&'static str],
    operand: fn(&mut Input) -> Parsed<Expr>,
) -> Parsed<Expr> {
    let first = start(input)?;
    let mut left = operand(input)?;
    while let Some(&found) = signs.iter().find(|sign| input.trim_start().starts_with(**sign)) {
        sign(found).parse_next(input)?;
        let operands = vec![left, operand(input)?];
        let operator = if found.ends_with('~') { "~" } else { found };
        let applied = Expr::new(Form::Operator(operator), operands, since(first, input))?;
        left = negated_if(found == "!~", applied)?;
    }
    Ok(left)
}

fn signed(input: &mut Input) -> Parsed<Expr> {
    let first = start(input)?;
    let Some(found) = opt(alt((sign("-"), sign("+")))).parse_next(input)? else {
        return cast(input);
    };
    let value = deeper(input, signed)?;
    let place = since(first, input);
    Ok(match value.form {
        // A negative number is a literal too, so that it can stand in the set of an `in`.
        Form::Number(number) if found == "-" => Expr::leaf(Form::Number(-number), place),
        _ => {
            let zero = Expr::leaf(Form::Number(Decimal::ZERO), first..first);
            Expr::new(Form::Operator(found), vec![zero, value], place)?
        }
    })
}

fn cast(input: &mut Input) -> Parsed<Expr> {
    let first = start(input)?;
    let mut value = operand(input, nested)?;
    while let Some(target) = opt(preceded(sign("::"), target)).parse_next(input)? {
        let form = Form::Cast { target, is_lenient: false };
        value = Expr::new(form, vec![value], since(first, input))?;
    }
    Ok(value)
}
