//! Every built-in pipeline gives the same rows on Hadoop as here.

use bstr::ByteSlice;

use crate::sandbox::Sandbox;
use crate::{LOCAL_RUNNER, with_books, yarn};

macro_rules! table {
    ($($test:ident: $call:literal, yarn: $yarn:literal;)*) => {
        const CALLS: &[&str] = &[$($call),*];
        $(#[test] fn $test() { compare($call, $yarn) })*
    };
}

// YARN is much slower, and so for those that stress shipping, chaining and partitioning.
table! {
    wordcount: "wordcount books", yarn: true;
    topwords: "topwords books -k 20", yarn: true;
    python: "$REPO/pipelines/examples/python/lengths.yaml books", yarn: true;
}

fn compare(call: &str, also_on_yarn: bool) {
    let sandbox = with_books();
    let run = format!("tabmill run {call}");
    let wanted = sandbox.stdout(&run);
    assert!(!wanted.is_empty());
    let hadoop = format!("{run} --engine hadoop --reducers 3");
    sandbox.prints(&format!("{LOCAL_RUNNER}{hadoop} --split-size 6K"), &wanted);
    if also_on_yarn {
        sandbox.prints(&format!("{}{hadoop} --split-size 16K", yarn()), &wanted);
    }
}

#[test]
fn no_pipeline_lacks_a_row() {
    for name in Sandbox::new().stdout("tabmill list | cut -d ' ' -f 1").lines() {
        assert!(
            CALLS.iter().any(|call| call.as_bytes().fields_with(|c| c == ' ').next() == Some(name)),
            "{}",
            name.as_bstr()
        );
    }
}
