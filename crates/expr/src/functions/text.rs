//! The functions on text.

use bstr::ByteSlice;
use md5::{Digest, Md5};
use memchr::memmem::Finder;
use record::Decimal;
use sha2::Sha256;

use super::characters::{self, characters, count, find, slice, split};
use super::entry::{Code, Function, any, constant_number, kernel, text, whole};
use super::lists;
use crate::eval::{Arguments, Call, Kernel, MAX_TEXT_BYTES, Outcome, Problem, check_length};
use crate::mistake::Mistake;
use crate::typing::{Operand, Type};

pub const FUNCTIONS: &[Function] = &[
    Function {
        name: "length",
        parameters: &[any("text")],
        result: Type::Number,
        code: Code::Built(|builder, place, given| {
            lists::size(builder.is_json, builder, place, given)
        }),
        help: "The number of characters",
        example: ("length('Tromsø')", "6"),
    },
    Function {
        name: "lower",
        parameters: &[text("text")],
        result: Type::Text,
        code: Code::Plain(|call| mapped(call, characters::push_lower)),
        help: "The text in lower case",
        example: ("lower('ÅRHUS')", "århus"),
    },
    Function {
        name: "upper",
        parameters: &[text("text")],
        result: Type::Text,
        code: Code::Plain(|call| mapped(call, characters::push_upper)),
        help: "The text in upper case",
        example: ("upper('Malmö')", "MALMÖ"),
    },
    Function {
        name: "trim",
        parameters: &[text("text"), text("characters").optional().or_missing()],
        result: Type::Text,
        code: Code::Plain(|call| call.pieces(|a| Ok(trim_end(trim_start(a.text(0), a), a)))),
        help: "The text without spaces, or without these characters, at both ends",
        example: ("trim('/docs/', '/')", "docs"),
    },
    Function {
        name: "ltrim",
        parameters: &[text("text"), text("characters").optional().or_missing()],
        result: Type::Text,
        code: Code::Plain(|call| call.pieces(|a| Ok(trim_start(a.text(0), a)))),
        help: "As trim, at the start only",
        example: ("ltrim('00420', '0')", "420"),
    },
    Function {
        name: "rtrim",
        parameters: &[text("text"), text("characters").optional().or_missing()],
        result: Type::Text,
        code: Code::Plain(|call| call.pieces(|a| Ok(trim_end(a.text(0), a)))),
        help: "As trim, at the end only",
        example: ("rtrim('250ms', 'ms')", "250"),
    },
    Function {
        name: "substr",
        parameters: &[text("text"), whole("start"), whole("count").optional()],
        result: Type::Text,
        code: Code::Plain(|call| call.pieces(substr)),
        help: "The characters from a position, counted from 1, or from the end if it is negative",
        example: ("substr('millstone', 5, 3)", "sto"),
    },
    Function {
        name: "left",
        parameters: &[text("text"), whole("count")],
        result: Type::Text,
        code: Code::Plain(|call| call.pieces(left)),
        help: "The first characters, or all but the last if the count is negative",
        example: ("left('millstone', 4)", "mill"),
    },
    Function {
        name: "right",
        parameters: &[text("text"), whole("count")],
        result: Type::Text,
        code: Code::Plain(|call| call.pieces(right)),
        help: "The last characters, or all but the first if the count is negative",
        example: ("right('millstone', 5)", "stone"),
    },
    Function {
        name: "lpad",
        parameters: &[text("text"), whole("length"), text("fill")],
        result: Type::Text,
        code: Code::Prepared(|given| padding(given, End::Left)),
        help: "The text, filled up on the left or cut off to this length",
        example: ("lpad('7', 3, '0')", "007"),
    },
    Function {
        name: "rpad",
        parameters: &[text("text"), whole("length"), text("fill")],
        result: Type::Text,
        code: Code::Prepared(|given| padding(given, End::Right)),
        help: "The text, filled up on the right or cut off to this length",
        example: ("rpad('ink', 5, '.')", "ink.."),
    },
    Function {
        name: "replace",
        parameters: &[text("text"), text("old").or_missing(), text("new").or_missing()],
        result: Type::Text,
        code: Code::Plain(|call| call.texts(replace)),
        help: "The text with each old replaced by new, which may be ''",
        example: ("replace('555-01-99', '-', '')", "5550199"),
    },
    Function {
        name: "split_part",
        parameters: &[text("text"), text("delimiter").or_missing(), whole("number")],
        result: Type::Text,
        code: Code::Plain(|call| call.pieces(split_part)),
        help: "A part between delimiters, counted from 1, or from the end if the number is negative",
        example: ("split_part('/shop?page=2', '?', 1)", "/shop"),
    },
    Function {
        name: "concat",
        parameters: &[text("text").repeated().or_missing()],
        result: Type::Text,
        code: Code::Plain(|call| call.texts(|a, into| concat(a, 0, b"", into))),
        help: "The texts one after the other, without those that are missing",
        example: ("concat('v', 2, null)", "v2"),
    },
    Function {
        name: "concat_ws",
        parameters: &[text("separator").or_missing(), text("text").repeated().or_missing()],
        result: Type::Text,
        code: Code::Plain(|call| call.texts(|a, into| concat(a, 1, a.text_or_empty(0), into))),
        help: "As concat, with a separator between the texts",
        example: ("concat_ws(', ', 'Oslo', null, 'Norway')", "Oslo, Norway"),
    },
    Function {
        name: "contains",
        parameters: &[any("text"), any("part")],
        result: Type::Boolean,
        code: Code::Built(|builder, place, given| {
            if given[0].typed == Type::List {
                return lists::contains(builder, place, given);
            }
            let texts = given.into_iter().map(|operand| builder.convert(operand, Type::Text));
            let texts: Vec<_> = texts.collect::<Result<_, _>>()?;
            let kernel = contains(&texts[1])?;
            builder.call(place, texts, Type::Boolean, kernel)
        }),
        help: "Whether the part stands anywhere in the text",
        example: ("contains('Googlebot/2.1', 'bot')", "true"),
    },
    Function {
        name: "starts_with",
        parameters: &[text("text"), text("start")],
        result: Type::Boolean,
        code: Code::Plain(|call| call.booleans(|a| Ok(a.text(0).starts_with(a.text(1))))),
        help: "Whether the text starts so",
        example: ("starts_with('/api/users', '/api/')", "true"),
    },
    Function {
        name: "ends_with",
        parameters: &[text("text"), text("end")],
        result: Type::Boolean,
        code: Code::Plain(|call| call.booleans(|a| Ok(a.text(0).ends_with(a.text(1))))),
        help: "Whether the text ends so",
        example: ("ends_with('logo.png', '.css')", "false"),
    },
    Function {
        name: "strpos",
        parameters: &[text("text"), text("part")],
        result: Type::Number,
        code: Code::Plain(|call| call.counts(strpos)),
        help: "The position at which the part first stands, counted from 1, or else 0",
        example: ("strpos('ada@example.org', '@')", "4"),
    },
    Function {
        name: "md5",
        parameters: &[text("text")],
        result: Type::Text,
        code: Code::Plain(|call| mapped(call, push_digest::<Md5>)),
        help: "The MD5 digest, as 32 hexadecimal digits",
        example: ("md5('abc')", "900150983cd24fb0d6963f7d28e17f72"),
    },
    Function {
        name: "sha256",
        parameters: &[text("text")],
        result: Type::Text,
        code: Code::Plain(|call| mapped(call, push_digest::<Sha256>)),
        help: "The SHA-256 digest, as 64 hexadecimal digits",
        example: ("left(sha256('abc'), 16)", "ba7816bf8f01cfea"),
    },
];

/// Runs a function of one text that cannot fail.
#[inline(always)]
pub fn mapped(call: Call, push: impl Fn(&[u8], &mut Vec<u8>)) -> Outcome {
    call.texts(|a, into| {
        push(a.text(0), into);
        Ok(())
    })
}

/// Whether a character is among those of the second argument, or without one, a space of any width.
fn is_trimmed(character: &[u8], a: Arguments) -> bool {
    if a.count() > 1 {
        return characters(a.text_or_empty(1)).any(|listed| listed == character);
    }
    let is_line_separator = |c| c == '\u{2028}' || c == '\u{2029}';
    character.chars().all(|c| c.is_whitespace() && !c.is_control() && !is_line_separator(c))
}

fn trim_start<'a>(text: &'a [u8], a: Arguments) -> &'a [u8] {
    let trimmed = characters(text).take_while(|character| is_trimmed(character, a));
    &text[trimmed.map(<[u8]>::len).sum()..]
}

fn trim_end<'a>(text: &'a [u8], a: Arguments) -> &'a [u8] {
    let trimmed = characters(text).rev().take_while(|character| is_trimmed(character, a));
    &text[..text.len() - trimmed.map(<[u8]>::len).sum::<usize>()]
}

/// Position 0 lies just before the text, and a negative count reaches backwards.
fn substr<'a>(a: Arguments<'a, '_>) -> Result<&'a [u8], Problem> {
    let text = a.text(0);
    let position = a.whole(1)?;
    let start = if position < 0 { count(text) + position } else { position - 1 };
    let end = if a.count() > 2 { start + a.whole(2)? } else { start.max(text.len() as i64) };
    Ok(slice(text, start.min(end), start.max(end)))
}

fn left<'a>(a: Arguments<'a, '_>) -> Result<&'a [u8], Problem> {
    let text = a.text(0);
    let kept = a.whole(1)?;
    Ok(slice(text, 0, if kept < 0 { count(text) + kept } else { kept }))
}

fn right<'a>(a: Arguments<'a, '_>) -> Result<&'a [u8], Problem> {
    let text = a.text(0);
    let kept = a.whole(1)?;
    Ok(slice(text, if kept < 0 { -kept } else { count(text) - kept }, text.len() as i64))
}

#[derive(Clone, Copy, PartialEq)]
enum End {
    Left,
    Right,
}

fn padding(given: &[Operand], end: End) -> Result<Kernel, Mistake> {
    let limit = Decimal::from(MAX_TEXT_BYTES as u64);
    if constant_number(&given[1]).is_some_and(|length| *length > limit) {
        let Problem(problem) = Problem::too_long();
        return Err(Mistake::new(&given[1].place, problem));
    }
    kernel(move |call| {
        call.texts(|a, into| {
            let length = a.whole(1)?.max(0);
            check_length(length as usize)?;
            let text = slice(a.text(0), 0, length);
            let fill = characters(a.text(2)).cycle().take((length - count(text)) as usize);
            if end == End::Right {
                into.extend_from_slice(text);
            }
            fill.for_each(|character| into.extend_from_slice(character));
            if end == End::Left {
                into.extend_from_slice(text);
            }
            Ok(())
        })
    })
}

fn replace(a: Arguments, into: &mut Vec<u8>) -> Result<(), Problem> {
    if !a.has(1) {
        into.extend_from_slice(a.text(0));
        return Ok(());
    }
    for (index, piece) in split(a.text(0), a.text(1)).enumerate() {
        if index > 0 {
            into.extend_from_slice(a.text_or_empty(2));
        }
        into.extend_from_slice(piece);
        check_length(into.len())?;
    }
    Ok(())
}

#[inline(always)]
fn split_part<'a>(a: Arguments<'a, '_>) -> Result<&'a [u8], Problem> {
    let mut parts = split(a.text(0), a.text_or_empty(1));
    let number = a.whole(2)?;
    let index = if number < 0 { parts.clone().count() as i64 + number } else { number - 1 };
    Ok(usize::try_from(index).ok().and_then(|index| parts.nth(index)).unwrap_or_default())
}

/// Joins the arguments from the index `first` on.
pub fn concat(
    a: Arguments,
    first: usize,
    separator: &[u8],
    into: &mut Vec<u8>,
) -> Result<(), Problem> {
    let start = into.len();
    for index in (first..a.count()).filter(|&index| a.has(index)) {
        if into.len() > start {
            into.extend_from_slice(separator);
        }
        into.extend_from_slice(a.text(index));
        check_length(into.len())?;
    }
    Ok(())
}

fn contains(part: &Operand) -> Result<Kernel, Mistake> {
    let Some(part) = part.constant_text() else {
        return kernel(|call| call.booleans(|a| Ok(find(a.text(0), a.text(1)).is_some())));
    };
    let finder = Finder::new(part).into_owned();
    kernel(move |call| call.tests_of_text(|text| finder.find(text).is_some()))
}

fn strpos(a: Arguments) -> i64 {
    let text = a.text(0);
    find(text, a.text(1)).map_or(0, |at| count(&text[..at]) + 1)
}

fn push_digest<D: Digest>(text: &[u8], into: &mut Vec<u8>) {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    for byte in D::digest(text) {
        into.extend([DIGITS[usize::from(byte >> 4)], DIGITS[usize::from(byte & 15)]]);
    }
}
