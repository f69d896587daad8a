//! The functions on URLs and networks, and `filename`.
//!
//! What a log has is often no valid URL, so one is only cut into its parts, and never normalised:
//!
//! ```text
//! https://me@example.org:8080/a/b?k=v#top
//!            host            path query
//! ```

use std::net::IpAddr;

use bstr::ByteSlice;
use ipnet::IpNet;
use percent_encoding::percent_decode;

use super::entry::{Code, Function, kernel, text};
use super::text::mapped;
use crate::eval::{Arguments, FileName, Kernel, Problem};
use crate::mistake::Mistake;
use crate::typing::{Body, Operand, Type};

pub const FILENAME: &str = "filename";

const NO_NETWORK: &str = "a network is written as 10.0.0.0/8 or 2001:db8::/32";

pub const FUNCTIONS: &[Function] = &[
    Function {
        name: "url_host",
        parameters: &[text("url")],
        result: Type::Text,
        code: Code::Plain(|call| call.pieces(|a| Ok(Url::of(a.text(0)).host()))),
        help: "The host, without a user or a port. It is missing unless a scheme and :// come first",
        example: ("url_host('https://me@example.org:8080/a')", "example.org"),
    },
    Function {
        name: "url_path",
        parameters: &[text("url")],
        result: Type::Text,
        code: Code::Plain(|call| call.pieces(|a| Ok(Url::of(a.text(0)).path))),
        help: "The path, without the query",
        example: ("url_path('https://example.org/a/b?page=2')", "/a/b"),
    },
    Function {
        name: "url_query",
        parameters: &[text("url")],
        result: Type::Text,
        code: Code::Plain(|call| call.pieces(|a| Ok(Url::of(a.text(0)).query))),
        help: "What follows the question mark, as it is written",
        example: ("url_query('/find?q=mill&page=2#top')", "q=mill&page=2"),
    },
    Function {
        name: "url_param",
        parameters: &[text("url"), text("name")],
        result: Type::Text,
        code: Code::Decoding(|call| call.texts(url_param)),
        help: "The first value that the query gives a name, decoded, with a space for each +",
        example: ("url_param('/find?q=salt+%26+pepper', 'q')", "salt & pepper"),
    },
    Function {
        name: "url_decode",
        parameters: &[text("text")],
        result: Type::Text,
        code: Code::Decoding(|call| mapped(call, |text, into| into.extend(percent_decode(text)))),
        help: "The text with the byte that each %XX stands for",
        example: ("url_decode('/caf%C3%A9')", "/café"),
    },
    Function {
        name: "in_network",
        parameters: &[text("ip"), text("cidr")],
        result: Type::Boolean,
        code: Code::Prepared(in_network),
        help: "Whether an IPv4 or IPv6 address lies in a network",
        example: ("in_network('10.1.2.3', '10.0.0.0/8')", "true"),
    },
    Function {
        name: FILENAME,
        parameters: &[],
        result: Type::Text,
        code: Code::Built(|builder, place, _| {
            let body = Body::Computed(Box::new(FileName::new(builder.file_names.clone())));
            Ok(Operand { body, may_hold_any_bytes: true, ..builder.text("", place) })
        }),
        help: "The name of the row's file, as index prints it. Standard input is called -",
        example: ("filename()", "-"),
    },
];

/// A part that is absent is empty.
struct Url<'a> {
    authority: &'a [u8],
    path: &'a [u8],
    query: &'a [u8],
}

impl<'a> Url<'a> {
    /// A request for `//a/b` has that path, so only a scheme says that a host follows.
    #[inline]
    fn of(text: &'a [u8]) -> Url<'a> {
        let (before, rest) = text.split_at(memchr::memchr2(b'?', b'#', text).unwrap_or(text.len()));
        let query = rest.strip_prefix(b"?").unwrap_or_default();
        let query = &query[..query.find_byte(b'#').unwrap_or(query.len())];

        let is_in_scheme = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
        let scheme_len = before.iter().take_while(is_in_scheme).count();
        let Some(after) = before[scheme_len..].strip_prefix(b"://") else {
            return Url { authority: b"", path: before, query };
        };
        let (authority, path) = after.split_at(after.find_byte(b'/').unwrap_or(after.len()));
        Url { authority, path, query }
    }

    /// An IPv6 address keeps its brackets.
    fn host(&self) -> &'a [u8] {
        let host = &self.authority[self.authority.rfind_byte(b'@').map_or(0, |at| at + 1)..];
        let after_brackets = host.find_byte(b']').unwrap_or(0);
        let port = host[after_brackets..].find_byte(b':').map(|colon| after_brackets + colon);
        &host[..port.unwrap_or(host.len())]
    }
}

/// The bytes of a name or a value in a query, as a browser encodes a form.
fn form_decoded(text: &[u8]) -> impl Iterator<Item = u8> {
    text.split(|&byte| byte == b'+').enumerate().flat_map(|(index, piece)| {
        (index > 0).then_some(b' ').into_iter().chain(percent_decode(piece))
    })
}

fn url_param(a: Arguments, into: &mut Vec<u8>) -> Result<(), Problem> {
    for pair in Url::of(a.text(0)).query.split(|&byte| byte == b'&') {
        let (name, value) = pair.split_at(pair.find_byte(b'=').unwrap_or(pair.len()));
        if form_decoded(name).eq(a.text(1).iter().copied()) {
            into.extend(form_decoded(value.get(1..).unwrap_or_default()));
            break;
        }
    }
    Ok(())
}

/// An address alone is a network of one.
fn parse_network(text: &[u8]) -> Option<IpNet> {
    let text = text.to_str().ok()?;
    text.parse().ok().or_else(|| text.parse::<IpAddr>().ok().map(IpNet::from))
}

fn in_network(given: &[Operand]) -> Result<Kernel, Mistake> {
    let parse_constant =
        |text| parse_network(text).ok_or_else(|| Mistake::new(&given[1].place, NO_NETWORK));
    let constant = given[1].constant_text().map(parse_constant).transpose()?;
    kernel(move |call| {
        call.booleans(|a| {
            let network = constant.or_else(|| parse_network(a.text(1))).ok_or(NO_NETWORK)?;
            let address: Option<IpAddr> =
                a.text(0).to_str().ok().and_then(|text| text.parse().ok());
            let address = address.ok_or("that is no IP address")?;
            // A server on both protocols logs an IPv4 client as `::ffff:10.1.2.3`.
            Ok(network.contains(&address) || network.contains(&address.to_canonical()))
        })
    })
}
