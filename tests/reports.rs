//! Progress, the summary, the figures and the page.

use bstr::ByteSlice;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, wait_until};

const MARKUP: &str = "</td></script><marquee>";

/// A job in which nearly all rows have one key. That key, a counter and a command hold markup.
fn with_hot_key() -> Sandbox {
    let keys = format!(
        r#"mapper: sh -c 'echo "reporter:counter:Orders,{MARKUP},7" >&2; cat'
           reducer: cat
           reducers: 3"#
    );
    let hot_rows = format!("{MARKUP}\t1\n").repeat(2000);
    Sandbox::with_job(&keys, &format!("{hot_rows}a\t1\nb\t1\n"))
}

fn stats(sandbox: &Sandbox) -> Value {
    serde_json::from_slice(&sandbox.read("run.json")).unwrap()
}

#[test]
fn the_figures_show_a_hot_key() {
    let sandbox = with_hot_key();
    sandbox.warns("tabmill run job.yaml in.txt --stats run.json", &["99% of the records"]);
    let job = &stats(&sandbox)["jobs"][0];
    assert_eq!(job["records_in"], 2002);
    assert_eq!(job["records_out"], 2002);
    assert_eq!(job["counters"]["Orders"][MARKUP], 7);
    assert_eq!(job["heaviest_keys"][0], json!({ "key": MARKUP, "records": 2000 }));
    assert_eq!(job["records_per_reducer"].as_array().unwrap().len(), 3);
    sandbox.run("tabmill run job.yaml in.txt -q").success().stderr("");
}

#[test]
fn records_are_counted_although_the_engine_does_not_see_them() {
    let sandbox = Sandbox::with(&[("in.txt", "a b\r\nb c\nc")]);
    for pipeline in ["topwords -k 3", "index"] {
        sandbox.stdout(&format!("tabmill run {pipeline} in.txt --stats run.json"));
        let job = &stats(&sandbox)["jobs"][0];
        assert_eq!(job["records_in"], 3);
        assert_eq!(job["records_out"], 3);
    }
}

#[test]
fn a_job_follows_those_whose_output_or_counters_it_needs() {
    let sandbox = Sandbox::with(&[("in.txt", "a\n")]);
    for pipeline in ["topwords", "bloom"] {
        sandbox.stdout(&format!("tabmill run {pipeline} in.txt --stats run.json"));
        assert_eq!(stats(&sandbox)["jobs"][1]["after"], json!([0]));
    }
}

#[test]
fn a_report_that_cannot_be_written_leaves_the_result() {
    let sandbox = Sandbox::with(&[("in.txt", "a\n")]);
    let run = "tabmill run wordcount in.txt -o counts --stats /dev/full";
    sandbox.fails(run, 1, &["the result is complete", "/dev/full"]);
    assert_eq!(sandbox.read("counts/part-00000"), "a\t1\n");
}

#[test]
fn a_failed_run_has_its_report() {
    let sandbox = Sandbox::with_job("mapper: 'false'", "a\n");
    sandbox.fails("tabmill run job.yaml in.txt --stats no/run.json", 2, &["no/run.json"]);
    sandbox.fails("tabmill run job.yaml in.txt --stats run.json --report run.html", 1, &[]);
    assert_eq!(stats(&sandbox)["jobs"][0]["tasks"][0]["succeeded"], false);
    assert!(sandbox.read("run.html").contains_str("exit status 1"));
}

#[test]
fn a_long_run_has_plain_progress_and_a_summary() {
    let sandbox = Sandbox::with_job("mapper: sh -c 'sleep 2; cat'", "a\n");
    for run in ["run job.yaml in.txt", "streaming -input in.txt -output out -mapper 'sleep 2'"] {
        let said = sandbox.stdout(&format!("tabmill {run} 2>&1 > /dev/null"));
        for words in ["] map 0/1: 2 B of 2 B", "records in", "shuffled", "done in"] {
            assert!(said.contains_str(words), "{said}");
        }
        assert!(!said.contains_str("\x1b"), "{said}");
    }
}

#[test]
fn the_flags_of_a_report_come_before_those_of_hadoop() {
    Sandbox::with(&[("in.txt", "a\n")]).fails(
        "tabmill streaming -input in.txt -output o --stats x",
        1,
        &["--stats must come before"],
    );
}

#[test]
#[ignore = "needs tmux, which `make test-system` assumes"]
fn a_terminal_shows_a_bar_and_then_only_the_summary() {
    let sandbox = Sandbox::with_job(
        "mapper: sh -c 'until test -e $HERE/go; do sleep 0.1; done; cat'",
        &"a\n".repeat(1_200_000),
    );
    let tmux = |words: &[&str]| {
        sandbox
            .command("tmux")
            .env("LC_ALL", "C.UTF-8")
            .args(["-S", "socket"])
            .args(words)
            .output()
            .unwrap()
            .stdout
    };
    tmux(&["new-session", "-d", "tabmill run job.yaml in.txt -j 1 -o out; sleep 60"]);
    let screen = || tmux(&["capture-pane", "-p"]);
    wait_until(|| {
        ["[only] map 0/1", "█", "of 2.3 MiB", "/s", "left"]
            .iter()
            .all(|words| screen().contains_str(words))
    });
    sandbox.write("go", "");
    wait_until(|| screen().contains_str("done in"));
    let last = screen();
    tmux(&["kill-server"]);
    assert!(last.contains_str("1,200,000") && !last.contains_str("█"), "{}", last.as_bstr());
}

#[test]
#[ignore = "needs Chromium, which `make test-system` assumes"]
fn a_browser_shows_the_page_and_markup_stays_text() {
    let sandbox = with_hot_key();
    sandbox.stdout("tabmill run job.yaml in.txt --report run.html");
    let as_root = if rustix::process::geteuid().is_root() { "--no-sandbox" } else { "" };
    let page = sandbox.stdout(&format!(
        "TMPDIR=$HERE chromium --headless {as_root} --disable-gpu --disable-quic --no-first-run \
         --disable-background-networking --disable-component-update --disable-sync \
         --user-data-dir=profile --dump-dom file://$HERE/run.html"
    ));
    let count = |text: &str| page.find_iter(text).count();
    for active_content in ["<marquee", "<script", " src=", " href="] {
        assert_eq!(count(active_content), 0, "{active_content}");
    }
    // The markup is shown as a key, in a command and as a counter.
    assert_eq!(count("&lt;/td&gt;&lt;/script&gt;&lt;marquee&gt;"), 3);
    assert_eq!(count("<rect class=\"box\""), 1);
    assert_eq!(count("<rect class=\"map\""), 1);
    // The three reducers appear on the timeline, and again in their own chart.
    assert_eq!(count("<rect class=\"reduce\""), 6);
}

#[test]
fn a_report_replaces_only_an_earlier_one() {
    let sandbox = Sandbox::with(&[("in.txt", "a\n")]);
    let run = "tabmill run wordcount in.txt --stats run.json --report run.html";
    sandbox.stdout(&format!("{run} && {run}"));
    sandbox.fails("tabmill run wordcount in.txt --stats in.txt", 2, &["no earlier report"]);
    assert_eq!(sandbox.read("in.txt"), "a\n");
}
