//! What a command declares or a job promises, and what the engine makes of it.

use bstr::ByteSlice;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::sandbox::{NO_CAPABILITIES, Sandbox};

/// `job.yaml` with these keys, and three small files in the folder `in`.
fn with_three_files(keys: &str) -> Sandbox {
    let sandbox = Sandbox::with_job(keys, "");
    sandbox.write("in/a", "ab\r\n");
    sandbox.write("in/b", "\u{feff}cd\ref\n");
    sandbox.write("in/c", "gh");
    sandbox
}

/// Runs a map-only job over those files. It writes one part if they share a task, and else three.
#[track_caller]
fn assert_parts(sandbox: &Sandbox, run: &str, parts: usize) {
    sandbox.prints(
        &format!("rm -rf out; {run} && cat out/part-* && ls out | grep -c part"),
        format!("ab\ncd\nef\ngh\n{parts}\n"),
    );
}

/// Lets files share a task, as the built-in pipelines do.
const SHARING: &str = "-D tabmill.tasks.shared=true";
const RUN: &str = "tabmill run job.yaml in -o out -D tabmill.tasks.shared=true";

#[test]
fn an_own_mapper_under_a_built_in_base_gets_hadoops_lines() {
    let sandbox = with_three_files("");
    let job = r#"{ input: $(input), mapper: "awk '{ print length($0) }'" }"#;
    sandbox.write("own.yaml", format!("extends: filter\njobs:\n  filter: {job}\n"));
    sandbox.prints("tabmill run own.yaml in", "2\n2\n2\n2\n");
}

#[test]
fn the_executable_counts_and_its_name_does_not() {
    let sandbox = with_three_files("shuffle: lines\nfiles: [keep]\nmapper: keep map");
    sandbox.stdout("cp $(command -v mr-filter) keep");
    assert_parts(&sandbox, RUN, 1);

    // A shipped file comes before the built-in executable of the same name.
    let sandbox = with_three_files("shuffle: lines\nfiles: [mr-filter]\nmapper: mr-filter map");
    sandbox.write_script("mr-filter", "#!/bin/sh\ncat\n");
    assert_parts(&sandbox, RUN, 3);
    assert_parts(&sandbox, &format!("{RUN} -D tabmill.input.framed=true"), 3);
}

#[test]
fn each_role_has_its_own_capabilities() {
    // Only the role `map` of this executable reads frames.
    let sandbox = with_three_files("shuffle: lines\nmapper: mr-distinct combine");
    assert_parts(&sandbox, RUN, 3);
}

#[test]
fn env_passes_a_declaration_on_and_a_shell_does_not() {
    for (keys, parts) in [
        ("mapper: mr-filter map\nenv: { GREETING: 'two words' }", 1),
        ("mapper: cat\nenv: { GREETING: 'two words' }", 3),
        ("mapper: env A=1 B=2 mr-filter map", 1),
        ("mapper: sh -c 'cat | mr-filter map'", 3),
        // With this `PATH`, the name stands for a script.
        ("mapper: env PATH=.:/usr/bin:/bin mr-filter map\nfiles: [mr-filter]", 3),
    ] {
        let sandbox = with_three_files(&format!("shuffle: lines\n{keys}"));
        sandbox.write_script("mr-filter", "#!/bin/sh\ncat\n");
        assert_parts(&sandbox, RUN, parts);
    }
}

#[test]
fn a_property_switches_one_capability_or_all_of_them_off() {
    let sandbox = with_three_files("shuffle: lines\nmapper: mr-filter map");
    assert_parts(&sandbox, &format!("{RUN} -D tabmill.input.framed=false"), 3);
    assert_parts(&sandbox, &format!("{RUN} {NO_CAPABILITIES}"), 3);
    sandbox.run(&format!("tabmill run job.yaml in {NO_CAPABILITIES}")).success().stderr("");
    sandbox.warns("tabmill run job.yaml in -D tabmill.input.rare=true", &["tabmill.input.raw"]);
}

#[test]
fn a_promise_holds_for_a_command_that_declares_nothing() {
    let sandbox =
        with_three_files("shuffle: lines\nmapper: cat\nconf: { tabmill.input.packed: true }");
    assert_parts(&sandbox, RUN, 1);
    assert_parts(&sandbox, &format!("{RUN} {NO_CAPABILITIES}"), 3);
}

#[test]
fn streaming_keeps_hadoops_tasks_and_counters_unless_it_is_asked() {
    let sandbox = with_three_files("");
    let run = |properties: &str, mapper: &str| {
        format!(
            "rm -rf out; tabmill streaming -D stream.map.output=keyonlytext {properties} \
             -input in -output out -numReduceTasks 0 -mapper \"{mapper}\" 2>&1 \
             | grep -E 'records=|tasks=' && grep -r . out | sort"
        )
    };
    sandbox.prints(&run("", "mr-filter map"), sandbox.stdout(&run("", "cat")));
    let by_declaration = format!("-D tabmill.capabilities=true {SHARING}");
    for asked in [by_declaration.as_str(), "-D tabmill.input.framed=true"] {
        let printed = sandbox.stdout(&run(asked, "mr-filter map"));
        assert!(printed.contains_str("Launched map tasks=1"), "{printed}");
        assert!(printed.contains_str("Map input records=4"), "{printed}");
    }
}

#[test]
fn the_engines_own_variables_do_not_reach_a_command() {
    let sandbox = with_three_files("shuffle: lines\nmapper: sh -c 'mr-filter map'");
    assert_parts(&sandbox, &format!("TABMILL_FRAMED=1 {RUN}"), 3);
}

/// Jobs in which a capability could change the rows or their count if it were used carelessly.
const JOBS: [&str; 7] = [
    "shuffle: lines\nmapper: mr-filter map",
    "shuffle: lines\nmapper: mr-filter map --format csv --no-header",
    "mapper: mr-filter map",
    "mapper: mr-wordcount map\nreducer: mr-wordcount reduce",
    "mapper: mr-filter map\nconf: { textinputformat.record.delimiter: b }",
    "mapper: mr-filter map\nconf: { stream.map.input.ignoreKey: false }",
    "shuffle: lines\nmapper: mr-filter map\nconf: { stream.stderr.reporter.prefix: say }",
];

proptest! {
    #![proptest_config(ProptestConfig::with_cases(5))]
    #[test]
    fn declared_capabilities_change_no_row_and_no_count(
        files in vec("\u{feff}?((a|b|\"a\r\n?b\")(\r|\n|\r\n)){0,6}a?", 1..4),
        packer in select(&["true", "gzip in/0"]),
    ) {
        for keys in JOBS {
            let sandbox = Sandbox::with_job(keys, "");
            for (number, text) in files.iter().enumerate() {
                sandbox.write(&format!("in/{number}"), text);
            }
            sandbox.stdout(packer);
            let run = |flags: &str| {
                format!("tabmill run job.yaml in {flags} --stats run.json \
                         && grep -oE '\"records_(in|out)\": ?[0-9]+' run.json")
            };
            sandbox.prints(&run(SHARING), sandbox.stdout(&run(NO_CAPABILITIES)));
        }
    }
}

#[test]
fn check_names_the_promise_that_is_false() {
    let all = "tabmill.input.raw: true, tabmill.input.packed: true, tabmill.output.direct: true";
    let with_mapper = |script: &str| {
        let keys = format!("shuffle: lines\nfiles: [m.sh]\nmapper: sh m.sh\nconf: {{ {all} }}");
        let sandbox = with_three_files(&keys);
        sandbox.write("m.sh", format!("export LC_ALL=C; {script}"));
        sandbox
    };
    let sound = r"tr '\r' '\n' | sed '/^$/d'";
    let passed = with_mapper(sound).stdout("tabmill check job.yaml in");
    assert!(passed.contains_str("with the capabilities"), "{passed}");

    for (script, said) in [
        ("awk '{ print length }'", "tabmill.input.raw is false"),
        (&format!("{sound} | sed s,^,$map_input_file,"), "tabmill.input.packed is false"),
        (&format!(r"{sound} | sed 's/$/\r/'"), "tabmill.output.direct is false"),
        (&format!("{sound} | head -c -1"), "with no line ending"),
    ] {
        let sandbox = with_mapper(script);
        sandbox.fails("tabmill check job.yaml in >&2", 1, &["job `only`", said]);
        sandbox.stdout(&format!("tabmill check job.yaml in {NO_CAPABILITIES}"));
    }
}

#[test]
fn check_names_the_declaration_that_is_false() {
    let keys = "shuffle: lines\nfiles: [indexer]\nmapper: indexer map\nreducer: indexer reduce\n\
                conf: { tabmill.tasks.shared: true }";
    let sandbox = with_three_files(keys);
    let honest = std::fs::read(env!("CARGO_BIN_EXE_mr-index")).unwrap();
    sandbox.write("indexer", &honest);
    sandbox.stdout("tabmill check job.yaml in");
    sandbox.write("indexer", honest.replace("map raw framed", "map raw packed"));
    sandbox.fails("tabmill check job.yaml in >&2", 1, &["declared capability `packed` is false"]);
}

#[test]
fn a_users_own_declaring_program_is_searched_for_its_bad_record() {
    let sandbox = Sandbox::with_job("files: [best]\nmapper: best map --by 1 -k 1", "1\n2\nx\n4\n");
    sandbox.stdout("cp $(command -v mr-topk) best");
    sandbox.fails("tabmill run job.yaml in.txt --find-bad-record", 1, &["in.txt, line 3: `x`"]);
    let message = sandbox.fails("tabmill run topk in.txt", 1, &["line 3"]);
    assert!(!message.contains("--find-bad-record"), "{message}");
}

#[test]
fn files_keep_their_own_tasks_if_a_command_could_tell() {
    let count_files = "mapper: mr-wordcount map\ncombiner: sed s/[0-9]*$/1/";
    for (keys, printed) in [
        ("mapper: mr-distinct map\nreducer: uniq -c", "2a\n"),
        (&format!("{count_files}\nreducer: mr-wordcount reduce"), "a\t2\n"),
    ] {
        let sandbox = Sandbox::with_job(&format!("shuffle: lines\n{keys}"), "a\na\n");
        sandbox.write("more.txt", "a\n");
        let run = format!("tabmill run job.yaml in.txt more.txt {SHARING} | tr -d ' '");
        sandbox.prints(&run, printed);
    }
}

#[test]
fn files_share_a_task_only_in_a_job_that_asks_for_it() {
    let sandbox = with_three_files("shuffle: lines\nmapper: mr-filter map");
    assert_parts(&sandbox, "tabmill run job.yaml in -o out", 3);
    assert_parts(&sandbox, RUN, 1);
    assert_parts(&sandbox, "tabmill run filter in -o out", 1);
    assert_parts(&sandbox, &format!("tabmill run filter in -o out {NO_CAPABILITIES}"), 3);

    // Each file has one bad row, and so each task stays within its own limit.
    let keys = "shuffle: lines\nmapper: mr-filter map --where '1 > 0' --max-bad 1";
    let sandbox = Sandbox::with_job(keys, "1\nx\n");
    sandbox.write("more.txt", "y\n2\n");
    sandbox.prints("tabmill run job.yaml in.txt more.txt 2> /dev/null", "1\n2\n");
}

#[test]
fn an_explained_pipe_gives_a_raw_mapper_hadoops_lines() {
    let keys = "shuffle: lines\nmapper: mr-filter map --format=csv --no-header";
    let sandbox = Sandbox::with_job(keys, "\"a\rb\",1\n");
    sandbox.prints("tabmill run job.yaml in.txt", "a\\nb\t1\n");
    sandbox.prints("tabmill explain job.yaml in.txt --as pipe | sh", "a\\nb\t1\n");
}

#[test]
fn a_mapper_that_reads_its_file_itself_gets_the_same_rows() {
    let sandbox =
        Sandbox::with(&[("in", &format!("\u{feff}{}last", "a\r\n\u{feff}b\rc\n".repeat(999)))]);
    sandbox.stdout("gzip -k in");
    for input in ["in --split-size 1K", "in.gz"] {
        let run = format!("tabmill run filter {input} --stats run.json");
        let wanted = sandbox.stdout(&format!("{run} {NO_CAPABILITIES}"));
        sandbox.prints(&format!("{run} -D tabmill.input.stored=false"), &wanted);
        sandbox.prints(&run, &wanted);
        assert!(sandbox.read("run.json").contains_str("\"Map input records\": 2998"));
    }
}
