//! A variable of the environment that holds a number, a space and any text.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::OsStrExt;

use bstr::ByteSlice;

pub fn join(number: usize, text: &OsStr) -> OsString {
    let mut value = OsString::from(format!("{number} "));
    value.push(text);
    value
}

/// `None` if the variable is not set.
pub fn read<T>(name: &str, make: impl FnOnce(usize, &OsStr) -> Option<T>) -> io::Result<Option<T>> {
    let Some(value) = std::env::var_os(name) else { return Ok(None) };
    let parse = || {
        let (number, text) = value.as_bytes().split_once_str(" ")?;
        make(number.to_str().ok()?.parse().ok()?, OsStr::from_bytes(text))
    };
    parse().map(Some).ok_or_else(|| io::Error::other(format!("{name} is not from an engine")))
}
