//! Runs that stop early, are killed and go on, or are driven by make.

use std::process::Stdio;
use std::time::{Duration, Instant};

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::sandbox::Sandbox;
use crate::shapes::table;

const PIPELINE: &str = "
params:
  input: { type: path }
  word: { type: text, default: x }
jobs:
  one:
    input: $(input)
    files: [one.sh]
    mapper: sh one.sh
    reducer: mr-wordcount reduce
  two:
    when: $(one.seen) > 0
    input: $(one)
    mapper: sh -c 'echo two >> $HERE/ran; sed s/^/$0/' $(word)
    reducer: cat
  three:
    input: $(two)
    mapper: sh -c 'cat; test ! -e $HERE/broken'
";

fn with_pipeline() -> Sandbox {
    let one = "echo one >> $HERE/ran; echo reporter:counter:Test,seen,1 >&2; mr-wordcount map";
    Sandbox::with(&[("job.yaml", PIPELINE), ("one.sh", one), ("in.txt", "a b a\n")])
}

#[test]
fn only_what_is_missing_or_changed_runs_again() {
    let sandbox = with_pipeline();
    sandbox.stdout("touch broken; mkdir tmp");
    let run = "tabmill run job.yaml in.txt --resume --tmp tmp -o out";
    for (change, flags, ran) in [
        ("", "", "one\ntwo\n"),
        ("", "", ""),
        ("", "--word y", "two\n"),
        ("echo >> one.sh", "", "one\ntwo\n"),
        ("echo c >> in.txt", "", "one\ntwo\n"),
        ("rm tmp/*/two-*/part*", "", "two\n"),
        ("mkdir bin; cp /bin/sed bin; PATH=$HERE/bin:$PATH", "", "two\n"),
    ] {
        sandbox.fails(&format!(": > ran\n{change}\n{run} {flags}"), 1, &["job `three`"]);
        assert_eq!(sandbox.read("ran"), ran, "{change} {flags}");
    }
    sandbox.prints(&format!("rm broken; {run} && cat out/*"), "xa\t2\nxb\t1\nxc\t1\n");
    assert_eq!(sandbox.names("tmp"), [""; 0]);
}

#[test]
fn a_run_stops_early_and_keeps_each_output() {
    let sandbox = with_pipeline();
    sandbox.prints("tabmill run job.yaml in.txt --until one", "a\t2\nb\t1\n");
    sandbox.fails("tabmill run job.yaml in.txt --until tow", 2, &["`two`"]);
    sandbox.fails("touch broken; tabmill run job.yaml in.txt --keep kept", 1, &[]);
    sandbox.prints("cat kept/one/* kept/two/*", "a\t2\nb\t1\nxa\t2\nxb\t1\n");
    sandbox.stdout("rm broken; tabmill run job.yaml in.txt --keep kept");
    assert_eq!(sandbox.names("kept"), ["one", "three", "two"]);
    sandbox.fails(
        "rm kept/two/_kept; tabmill run job.yaml in.txt --keep kept",
        2,
        &["already exists"],
    );
    sandbox.prints(
        "tabmill run filter in.txt --keep kept -o out > /dev/null; cat kept/filter/_columns",
        sandbox.stdout("tabmill run filter in.txt -o same; cat same/_columns"),
    );
    sandbox.fails("touch kept/one/mine; tabmill run job.yaml in.txt --keep kept", 2, &["--keep"]);
}

#[test]
fn a_run_goes_on_from_one_that_stopped_early() {
    let sandbox = with_pipeline();
    let run = "tabmill run job.yaml in.txt --resume -o out --overwrite";
    sandbox.prints(&format!("{run} --until one && {run} && cat ran"), "one\ntwo\n");
}

#[test]
fn a_run_that_is_killed_at_any_moment_resumes_to_the_same_bytes() {
    let sandbox = with_pipeline();
    sandbox.write("in.txt", table((0..20_000u64).map(|n| [n * n % 7919])));
    let run =
        "tabmill run job.yaml in.txt --resume --split-size 30K --reducers 2 -q -o out --overwrite";
    let started = Instant::now();
    let wanted = sandbox.stdout(&format!("{run} && grep '' out/*"));
    let moments = 0..started.elapsed().as_micros() as u64;
    let mut random = TestRunner::deterministic();
    for _ in 0..50 {
        std::fs::remove_dir_all(sandbox.path("out")).unwrap();
        let mut victim = sandbox
            .command("tabmill")
            .args(run.split(' ').skip(1))
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(Duration::from_micros(moments.new_tree(&mut random).unwrap().current()));
        victim.kill().and_then(|()| victim.wait()).unwrap();
        let if_any = sandbox.command("sh").args(["-c", "grep '' out/*"]).output().unwrap().stdout;
        assert!(!sandbox.path("out").exists() || if_any == wanted);
        sandbox.prints(&format!("{run} && grep '' out/*"), &wanted);
    }
}

#[test]
fn make_runs_the_stages_and_knows_a_failed_one() {
    let sandbox = Sandbox::new();
    sandbox.stdout("cp -R $REPO/pipelines/examples/{Makefile,shop} .");
    let best = sandbox.stdout("make -s && make -q && mr-table print build/best");
    assert_eq!(best.iter().filter(|&&byte| byte == b'\n').count(), 3);
    sandbox.prints("rm -r build; make -s -j 4 && make -q && mr-table print build/best", &best);
    sandbox.stdout("touch -d yesterday build/*/_SUCCESS");
    sandbox.fails("echo 9,1,2024-01-01,much >> shop/orders.csv; make -j 4", 2, &["`much`"]);
    sandbox.run("make -q").code(1);
    sandbox.prints("mr-table print build/best", &best);
}

#[test]
fn abandoned_folders_are_listed_and_removed() {
    let sandbox = with_pipeline();
    sandbox.stdout(
        "touch broken; mkdir -p tmp/tabmill-resume-mine elsewhere; touch elsewhere/precious",
    );
    sandbox.stdout("chmod 700 elsewhere; ln -s ../elsewhere tmp/tabmill-resume-0123456789abcdef");
    for output in ["first", "second", "third"] {
        sandbox.fails(
            &format!("tabmill run job.yaml in.txt --resume --tmp tmp -o {output}"),
            1,
            &[],
        );
    }
    let list = "tabmill resumes --tmp tmp";
    sandbox.prints(&format!("{list} | grep -c '0 min ago.cd .* && tabmill run job.yaml'"), "3\n");
    let folder_of = |output| format!("$({list} | grep '{output}$' | cut -f 1)");
    sandbox.prints(&format!("{list} --remove {} | cut -f 3", folder_of("first")), "removed\n");
    sandbox.fails(&format!("{list} --remove tmp/*cdef/"), 2, &["none of your folders"]);
    let while_held = format!("flock {} {list} --remove | cut -f 3 | sort", folder_of("second"));
    sandbox.prints(&while_held, "removed\nrunning\n");
    sandbox.prints(
        &format!("{list} --remove > /dev/null; ls tmp | wc -l; ls elsewhere"),
        "2\nprecious\n",
    );
}
