//! Which tools go to a cluster with a job, as the script from `explain --as hadoop` shows them.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use bstr::ByteSlice;

use crate::sandbox::Sandbox;

const EXPLAIN: &str = "bin/tabmill explain job.yaml in.txt --as hadoop";

/// A job with these keys, and Tabmill installed in `bin` among other programs. The tool `tally` is
/// a user's own, and `plain` declares nothing.
fn installed_with(keys: &str) -> Sandbox {
    let sandbox = Sandbox::with_job(keys, "a\n");
    sandbox.write_script("bin/plain", "#!/bin/sh\ncat");
    sandbox.stdout("cp $(command -v cat) bin");
    let built = Path::new(env!("CARGO_BIN_EXE_tabmill")).parent().unwrap();
    for (source, name) in [
        ("tabmill", "tabmill"),
        ("mr-topk", "mr-topk"),
        ("mr-wordcount", "mr-wordcount"),
        ("mr-wordcount", "tally"),
    ] {
        let source = built.join(source);
        let target = sandbox.path("bin").join(name);
        // A link is quicker, but cannot lead to another file system.
        if fs::hard_link(&source, &target).is_err() {
            sandbox.stdout(&format!("cp '{}' bin/{name}", source.display()));
        }
    }
    sandbox
}

/// The names of the shipped files that come from `bin`.
fn shipped_tools(sandbox: &Sandbox) -> Vec<String> {
    let script = sandbox.stdout(EXPLAIN);
    let lists = script.to_str().unwrap().lines().filter(|line| line.contains("-files"));
    let words = lists.flat_map(|line| line.split([' ', ',', '\'', '"']));
    let names: BTreeSet<_> = words.filter_map(|word| word.split("/bin/").nth(1)).collect();
    names.into_iter().map(str::to_owned).collect()
}

#[test]
fn a_tool_is_shipped_wherever_it_is_named() {
    let sandbox = installed_with(
        "files: [reduce.py]
         mapper: tally map
         combiner: sh -c 'cat|mr-wordcount combine'
         reducer: python3 reduce.py",
    );
    sandbox.write("reduce.py", "import os\nos.execvp(*(lambda *a: (a[0], a))('mr-topk','reduce'))");
    assert_eq!(shipped_tools(&sandbox), ["mr-topk", "mr-wordcount", "tally"]);
}

#[test]
fn a_program_that_declares_nothing_is_left_to_the_nodes() {
    let sandbox = installed_with("mapper: cat\ncombiner: plain\nreducer: tally reduce");
    assert_eq!(shipped_tools(&sandbox), ["tally"]);
}

#[test]
fn a_file_of_the_job_takes_the_place_of_a_tool() {
    let sandbox = installed_with("files: [tally]\nmapper: tally\nreducer: mr-topk reduce");
    sandbox.write_script("tally", "#!/bin/sh\ncat");
    assert_eq!(shipped_tools(&sandbox), ["mr-topk"]);
}

#[test]
fn a_mistyped_tool_is_refused() {
    for (typed, meant) in [("mr-tpok", "mr-topk"), ("mr-wordcont", "mr-wordcount")] {
        let sandbox = installed_with(&format!("mapper: {typed} map"));
        let not_found = format!("`{typed}` was not found");
        sandbox.fails(EXPLAIN, 2, &[&not_found, &format!("did you mean `{meant}`?")]);
    }
}

#[test]
fn a_script_that_is_named_like_the_tools_is_shipped_with_them() {
    let sandbox = installed_with("mapper: mr-mine\ncombiner: my-topk\nreducer: other-script");
    sandbox.write_script("bin/mr-mine", "#!/bin/sh\ncat");
    sandbox.write_script("bin/other-script", "#!/bin/sh\ncat");
    assert_eq!(shipped_tools(&sandbox), ["mr-mine"]);
}

#[test]
fn a_tabmill_without_its_tools_says_so() {
    let sandbox = installed_with("mapper: mr-wordcount map");
    sandbox.stdout("rm bin/mr-* bin/tally");
    sandbox.fails(EXPLAIN, 2, &["`mr-wordcount` was not found", "in one folder"]);
}

#[test]
fn a_program_that_only_the_nodes_have_is_accepted() {
    let sandbox = installed_with("mapper: wordcount\ncombiner: /opt/taly\nreducer: aggregate");
    assert!(sandbox.stdout(EXPLAIN).contains_str("-mapper wordcount"));
}
