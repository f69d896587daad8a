//! Reducers that go wrong at their first or last key.

use super::SUM_WITHOUT_END;
use crate::gallery::{AMOUNTS, SUM, job, python};

#[test]
fn a_missing_last_key() {
    let verdict = job()
        .mapper(AMOUNTS)
        .reducer(SUM_WITHOUT_END)
        .finds(&["loses its last key", "only if another key follows"]);
    assert!(!verdict.contains("reducers: 1"), "{verdict}");
}

#[test]
fn a_missing_last_key_with_one_pinned_reducer_and_a_filter() {
    let reducer = format!("{SUM_WITHOUT_END} | awk '$2 > 13000'");
    job().mapper(AMOUNTS).reducer(&reducer).key("reducers: 1").finds(&["loses its last key"]);
}

#[test]
fn a_missing_last_key_among_lines_with_commas() {
    let reducer = SUM_WITHOUT_END.replace(r"-F'\t'", "-F,");
    let case = job().mapper("cut -f 1,3 | tr '\t' ,").reducer(&reducer).key("reducers: 1");
    case.finds(&["loses its last key"]);
}

#[test]
fn a_row_for_the_empty_key_of_awk() {
    let reducer = SUM.replace("NR > 1 && ", "").replace("\" sum;", "\" sum + 0;");
    job().mapper(AMOUNTS).reducer(&reducer).key("reducers: 1").finds(&["before its first key"]);
}

#[test]
fn a_missing_last_key_that_the_answer_hides() {
    let first = job().mapper(AMOUNTS).reducer(SUM_WITHOUT_END);
    first
        .then("any")
        .mapper("cat")
        .reducer("cat > /dev/null; echo some")
        .key("reducers: 1")
        .finds(&["job `first`", "last key"]);
}

#[test]
fn a_row_before_the_first_key() {
    let reducer = python(
        "key = None
for line in sys.stdin:
    if line.split()[0] != key: print(key, 'seen', sep='\\t')
    key = line.split()[0]
print(key, 'seen', sep='\\t')",
    );
    job()
        .mapper(AMOUNTS)
        .reducer(&reducer)
        .key("reducers: 1")
        .finds(&["before its first key", "None"]);
}
