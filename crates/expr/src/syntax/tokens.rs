//! The words, signs and literals of an expression. Each parser skips the spaces before its token.

use record::{Column, Comparison, Decimal, Reference};
use winnow::ascii::{digit0, digit1};
use winnow::combinator::{alt, not, opt, preceded, repeat, terminated};
use winnow::error::ParserError;
use winnow::stream::Location;
use winnow::token::{one_of, take_till, take_while};
use winnow::{LocatingSlice, Parser, Stateful};

use crate::mistake::{Mistake, Place};

/// The state is the number of expressions that are open around the current place.
pub type Input<'a> = Stateful<LocatingSlice<&'a str>, usize>;

pub type Parsed<T> = Result<T, Failure>;

/// These words go on with an expression, and so start none.
const RESERVED: [&str; 5] = ["and", "or", "when", "then", "else"];

/// A column of one of these names needs quotes too.
const STARTING_WORDS: [&str; 5] = ["not", "case", "null", "true", "false"];

/// What is expected after a whole expression.
pub const OPERATOR_OR_END: &str = "an operator, or the end";

#[derive(Debug)]
pub enum Failure {
    /// Something else stands here, which another parser may take.
    Other,
    Mistake(Mistake),
}

impl From<Mistake> for Failure {
    fn from(mistake: Mistake) -> Failure {
        Failure::Mistake(mistake)
    }
}

impl ParserError<Input<'_>> for Failure {
    type Inner = Failure;

    fn from_input(_: &Input) -> Failure {
        Failure::Other
    }

    fn is_backtrack(&self) -> bool {
        matches!(self, Failure::Other)
    }

    fn into_inner(self) -> Result<Failure, Failure> {
        Ok(self)
    }
}

/// Skips any spaces, and returns where the next token starts.
pub fn start(input: &mut Input) -> Parsed<usize> {
    take_while(0.., char::is_whitespace).parse_next(input).map(|_| input.current_token_start())
}

/// From `start` to the end of the last token.
pub fn since(start: usize, input: &Input) -> Place {
    start..input.current_token_start()
}

/// Makes it a mistake if `parser` finds something else than `what`.
pub fn expect<'a, T>(
    mut parser: impl Parser<Input<'a>, T, Failure>,
    what: &'static str,
) -> impl Parser<Input<'a>, T, Failure> {
    move |input: &mut Input<'a>| match opt(parser.by_ref()).parse_next(input)? {
        Some(found) => Ok(found),
        None => Err(unexpected(input, what)),
    }
}

/// The mistake that the next token is not `what`.
pub fn unexpected(input: &Input, what: &str) -> Failure {
    let rest = input.trim_start();
    let at = input.current_token_start() + input.len() - rest.len();
    let word_len = rest.find(|c| !is_in_word(c)).unwrap_or(rest.len());
    let token = &rest[..rest.ceil_char_boundary(word_len.max(1))];
    let hint = match token {
        "" => "",
        "&" => "; write and",
        "|" => "; write or",
        "!" => "; write not",
        "^" => "; write pow(x, y), or put a regular expression in single quotes",
        ":" => "; a type follows two colons, as in x::num",
        "`" => "; a name goes in double quotes",
        "[" => "; a name goes in double quotes, and the first item of a JSON array is as in tags.0",
        "‘" | "’" | "“" | "”" => "; quotes must be straight ones",
        _ if what == OPERATOR_OR_END && word_len > 0 => {
            "; a name with spaces goes in double quotes"
        }
        _ => "",
    };
    let problem = if token.is_empty() {
        format!("{what} is missing at the end")
    } else {
        format!("expected {what} here{hint}")
    };
    Mistake::new(&(at..at + token.len()), problem).into()
}

pub fn sign<'a>(text: &'static str) -> impl Parser<Input<'a>, &'static str, Failure> {
    preceded(start, text).value(text)
}

fn is_in_word(c: char) -> bool {
    // Beyond ASCII, letters may have marks that are no letters themselves.
    let is_sign = c.is_whitespace() || c.is_control() || "‘’“”".contains(c);
    c.is_ascii_alphanumeric() || "_@$".contains(c) || (!c.is_ascii() && !is_sign)
}

pub fn word<'a>(input: &mut Input<'a>) -> Parsed<&'a str> {
    preceded((start, not(digit1)), take_while(1.., is_in_word)).parse_next(input)
}

/// A word of the grammar, in any letter case. Before a dot it is the start of a path instead.
pub fn keyword<'a>(wanted: &'static str) -> impl Parser<Input<'a>, &'static str, Failure> {
    let is_wanted = move |found: &str| found.eq_ignore_ascii_case(wanted);
    terminated(word.verify(is_wanted), not('.')).value(wanted)
}

pub fn comparison(input: &mut Input) -> Parsed<Comparison> {
    start(input)?;
    let found = Comparison::SIGNS.into_iter().find(|(sign, _)| input.starts_with(sign));
    let (text, comparison) = found.ok_or(Failure::Other)?;
    sign(text).value(comparison).parse_next(input)
}

pub fn number(input: &mut Input) -> Parsed<Decimal> {
    let first = start(input)?;
    if opt(date).parse_next(input)?.is_some() {
        let problem = "a date goes in single quotes, or it would be a subtraction";
        return Err(Mistake::new(&since(first, input), problem).into());
    }
    let digits = alt(((digit1, opt(('.', digit0))).void(), ('.', digit1).void()));
    let exponent = (one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1);
    let text: Parsed<&str> = (digits, opt(exponent)).take().parse_next(input);
    let text = text?;
    let place = since(first, input);
    if input.starts_with(|c| c == '.' || is_in_word(c)) {
        let problem = "this is no number; text goes in single quotes, and a name in double quotes";
        return Err(Mistake::new(&place, problem).into());
    }
    Decimal::parse(text.as_bytes(), b'.')
        .map_err(|problem| Mistake::new(&place, format!("this {problem}")).into())
}

fn date(input: &mut Input) -> Parsed<()> {
    let digits = |count: usize| take_while(count, |c: char| c.is_ascii_digit());
    (digits(4), '-', digits(2), '-', digits(2)).void().parse_next(input)
}

pub fn text(input: &mut Input) -> Parsed<String> {
    preceded(start, quoted('\'')).parse_next(input)
}

/// What stands between two of these quotes, in which a doubled one stands for itself.
fn quoted<'a>(quote: char) -> impl Parser<Input<'a>, String, Failure> {
    let piece = move |input: &mut Input<'a>| {
        let opening = input.current_token_start();
        let inside = preceded(quote, (take_till(0.., quote), opt(quote))).parse_next(input);
        match inside {
            Ok((inside, Some(_))) => Ok(inside),
            Ok(_) => Err(Mistake::new(&(opening..opening + 1), "this quote is not closed").into()),
            Err(failure) => Err(failure),
        }
    };
    repeat(1.., piece).map(move |pieces: Vec<&str>| pieces.join(&quote.to_string()))
}

/// A name such as `price` or `"unit price"`, or a path such as `req.status`.
pub fn name(input: &mut Input) -> Parsed<Column> {
    let first = start(input)?;
    let is_free = |found: &str| !RESERVED.iter().any(|word| word.eq_ignore_ascii_case(found));
    let is_quoted = input.starts_with('"');
    let head = alt((quoted('"'), word.verify(is_free).map(str::to_owned))).parse_next(input)?;
    let key = alt((quoted('"'), take_while(1.., is_in_word).map(str::to_owned)));
    let mut keys: Vec<String> = repeat(0.., preceded('.', key)).parse_next(input)?;
    if keys.is_empty() {
        return Ok(Column {
            reference: Reference::Name { name: head, is_quoted },
            ..Column::at(0)
        });
    }
    keys.insert(0, head);
    if keys.iter().any(|key| key.contains('.')) {
        let problem = "a key that holds a dot can be named only at the top of a row";
        return Err(Mistake::new(&since(first, input), problem).into());
    }
    Ok(Column::named(&keys.join(".")))
}

/// A column by its number, as in `#3`, or `#last`.
pub fn numbered_column(input: &mut Input) -> Parsed<Column> {
    let index = digit1.verify_map(|digits: &str| digits.parse::<u32>().ok()?.checked_sub(1));
    let last = Column { reference: Reference::Last, ..Column::at(0) };
    let column = alt((index.map(|index| Column::at(index as usize)), "last".value(last)));
    preceded(sign("#"), expect(column, "a column's number from 1")).parse_next(input)
}

/// A column as an expression has to name it.
pub fn written_as_operand(column: &Column) -> String {
    let Reference::Name { name, is_quoted } = &column.reference else {
        return format!("#{}", column.reference);
    };
    let is_taken =
        RESERVED.iter().chain(&STARTING_WORDS).any(|word| word.eq_ignore_ascii_case(name));
    let is_word = name.chars().all(|c| c == '.' || is_in_word(c))
        && !name.starts_with(|c: char| c.is_ascii_digit());
    if is_word && !is_taken && !is_quoted {
        return name.clone();
    }
    Reference::Name { name: name.clone(), is_quoted: true }.to_string()
}
