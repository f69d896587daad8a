//! `hadoop fs`: Hadoop's recorded answers, and what no recording can show.

use std::io::Write;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use super::calls::Calls;
use super::{fails, prints, shimmed};
use crate::sandbox::{Sandbox, wait_until};

#[test]
fn each_call_gives_the_answer_that_hdfs_gave() {
    let calls = Calls::new();
    calls.assert_answers(calls.answers_of_shim());
}

#[test]
fn errors_have_the_words_that_drivers_look_for() {
    let sandbox = Sandbox::with(&[("hdfs/d/f", "x"), ("f", "y")]);
    for (call, message) in [
        ("-ls /none", "ls: `/none': No such file or directory\n"),
        ("-rm '/none*'", "rm: `/none*': No such file or directory\n"),
        ("-mkdir /d", "mkdir: `/d': File exists\n"),
        ("-put f /d", "put: `/d/f': File exists\n"),
        ("-rm /d", "rm: `/d': Is a directory\n"),
        ("-rmdir /d", "rmdir: `/d': Directory is not empty\n"),
    ] {
        assert_eq!(fails(&sandbox, &format!("hadoop fs {call}"), 1, &[]), message);
    }
}

#[test]
fn the_home_folder_needs_no_mkdir_and_still_takes_one() {
    let sandbox = Sandbox::with(&[("f", "x\n")]);
    let script = "set -e
        hadoop fs -ls; hadoop fs -ls /; hadoop fs -test -d /user/ann
        hadoop fs -put f /user/ann
        hadoop fs -mkdir /user /user/ann
        hadoop fs -cat f
        env -u USER hadoop fs -put f; hadoop fs -cat /user/$(id -un)/f";
    prints(&sandbox, script, "x\nx\n");
}

#[test]
fn a_listing_has_local_time_and_stat_has_utc() {
    let sandbox = Sandbox::with(&[("f", "x")]);
    let script =
        "touch -d '2024-03-04 05:06:07Z' f; hadoop fs -put -p f /f; export TZ=Asia/Shanghai
        hadoop fs -ls /f | awk '{ print $6, $7 }'; hadoop fs -stat /f; hadoop fs -stat %Y /f";
    prints(&sandbox, script, "2024-03-04 13:06\n2024-03-04 05:06:07\n1709528767000\n");
}

#[test]
fn df_gives_the_size_of_the_roots_disk() {
    let script = "size=$(df -B1 --output=size . | tail -n 1 | tr -d ' ')
        hadoop fs -df | sed s/$size/SIZE/ | awk '{ print NF, $1, $2 }'";
    prints(&Sandbox::new(), script, "5 Filesystem Size\n5 hdfs://localhost:9000 SIZE\n");
}

#[test]
fn chmod_is_shown_but_leaves_the_real_mode_alone() {
    let sandbox = Sandbox::with(&[("hdfs/d/f", "x\n")]);
    let script = "before=$(stat -c %a hdfs/d hdfs/d/f); hadoop fs -chmod -R 000 /d
        hadoop fs -stat %A /d/f; hadoop fs -cat /d/f; [ \"$before\" = \"$(stat -c %a hdfs/d hdfs/d/f)\" ]";
    prints(&sandbox, script, "---------\nx\n");
}

#[test]
fn what_the_shell_cannot_do_is_refused_by_name() {
    let sandbox = Sandbox::with(&[("hdfs/f.seq", "SEQ\x06"), ("hdfs/f.snappy", "abc")]);
    for (call, status, name) in [
        ("-setfacl -m user:bob:r-- /", 255, "-setfacl"),
        ("-ls -e /", 255, "-e"),
        ("-ls s3a://bucket/logs", 1, "s3a"),
        ("-fs viewfs://cluster -ls /", 1, "viewfs"),
        ("-text /f.seq", 1, "SequenceFile"),
        ("-text /f.snappy", 1, "nappy"),
        ("-D fs.trash.interval=60 -rm /f.seq", 1, "no trash"),
        ("-chown bob file://$PWD", 1, "only in HDFS"),
    ] {
        fails(&sandbox, &format!("hadoop fs {call}"), status, &[name]);
    }
    let script = "mkdir hdfs/many; touch hdfs/many/{0..100}; hadoop fs -rm -r -safely /many";
    fails(&sandbox, script, 1, &["101 files"]);
}

#[test]
fn a_copy_that_runs_out_of_room_leaves_what_was_there() {
    let large = "x".repeat(100_000);
    let sandbox = Sandbox::with(&[("hdfs/large", &large), ("hdfs/old", "old"), ("old", "old")]);
    sandbox.stdout("ln -s work/old ../link");
    for call in [
        "-put hdfs/large /new",
        "-put -f - /old < hdfs/large",
        "-cp -f /large /old",
        "-get /large new",
        "-get -f /large old",
        "-getmerge /large old",
        "-get -f /large ../link",
        "-getmerge /large ../link",
    ] {
        fails(&sandbox, &format!("ulimit -f 50; hadoop fs {call}"), 1, &["too large"]);
        assert_eq!(sandbox.names(""), ["hdfs", "old"]);
        assert_eq!(sandbox.names("hdfs"), ["large", "old"]);
        assert_eq!([sandbox.read("old"), sandbox.read("hdfs/old")], ["old", "old"]);
    }
}

#[test]
fn a_put_that_is_killed_leaves_no_file() {
    for signal in [Signal::TERM, Signal::KILL] {
        let sandbox = Sandbox::new();
        sandbox.stdout("tabmill shim --install bin");
        let mut put = sandbox.command(sandbox.path("bin/hadoop").to_str().unwrap());
        let mut put = put.args(["fs", "-put", "-", "/f"]).stdin(Stdio::piped()).spawn().unwrap();
        let mut stdin = put.stdin.take().unwrap();
        stdin.write_all(b"half").unwrap();
        wait_until(|| !sandbox.stdout("find hdfs -type f -size +0").is_empty());
        kill_process(Pid::from_child(&put), signal).unwrap();
        put.wait().unwrap();

        sandbox.prints("bin/hadoop fs -ls -R / && ! bin/hadoop fs -ls '/*'", "");
        sandbox.stdout("echo whole | bin/hadoop fs -put - /g");
        assert_eq!(sandbox.names("hdfs"), ["g"]);
    }
}

#[test]
fn a_device_or_a_pipe_is_used_and_never_replaced() {
    let sandbox = Sandbox::new();
    let script = "set -e; hadoop fs -put <(echo piped) /f
        mkfifo pipe; cat pipe & hadoop fs -getmerge /f pipe; wait; [ -p pipe ]";
    prints(&sandbox, script, "piped\n");
    prints(
        &sandbox,
        "hadoop fs -put /proc/version; hadoop fs -cat version | cmp - /proc/version",
        "",
    );
}

#[test]
fn a_local_link_to_the_source_loses_nothing() {
    let sandbox = Sandbox::with(&[("hdfs/f", "x\n")]);
    let script = "ln -s hdfs/f link; hadoop fs -getmerge /f /f link; [ -L link ] && cat link
        hadoop fs -get -f /f link; cat hdfs/f";
    prints(&sandbox, script, &"x\n".repeat(4));
}

#[test]
fn many_files_need_few_descriptors() {
    let script = "mkdir d; touch d/{1..50}; hadoop fs -mkdir /d; ulimit -n 30
        hadoop fs -moveFromLocal d/* /d && ls hdfs/d | wc -l";
    prints(&Sandbox::new(), script, "50\n");
}

#[test]
fn a_copy_never_copies_itself() {
    let sandbox = Sandbox::with(&[("d/f", "x\n")]);
    let script = "set -e; hadoop fs -mkdir /all; hadoop fs -put * /all; hadoop fs -put . /dot
        hadoop fs -appendToFile hdfs/all/d/f /all/d/f; hadoop fs -cat /all/d/f
        hadoop fs -ls -C /all /dot";
    prints(&sandbox, script, "x\nx\n/all/d\n/dot/d\n");
    fails(&sandbox, "hadoop fs -put hdfs /all/again", 1, &["subdirectory of itself"]);
    fails(&sandbox, "hadoop fs -get /all hdfs/all/d", 1, &["subdirectory of itself"]);
    fails(&sandbox, "ln -s . d/loop; hadoop fs -put d /loop", 1, &["subdirectory of itself"]);
    fails(&sandbox, "hadoop fs -moveFromLocal . /moved", 1, &["own destination"]);
    assert_eq!(sandbox.read("d/f"), "x\n");
}

#[test]
fn a_move_from_a_local_link_removes_only_the_link() {
    let sandbox = Sandbox::with(&[("d/f", "x\n")]);
    let script = "ln -s d link; hadoop fs -moveFromLocal link /d; hadoop fs -cat /d/f; ls . d";
    prints(&sandbox, script, "x\n.:\nd\nhdfs\n\nd:\nf\n");
}

#[test]
fn a_reader_that_leaves_stops_no_removal_but_a_full_disk_is_an_error() {
    let sandbox = Sandbox::with(&[("hdfs/f", "x")]);
    let script = "set -e; mkdir hdfs/d; (cd hdfs/d; seq -f %0100g 2000 | xargs touch)
        hadoop fs -rm '/d/*' | head -n 1 | wc -l; ls hdfs/d";
    prints(&sandbox, script, "1\n");
    fails(&sandbox, "hadoop fs -cat /f > /dev/full", 1, &["No space"]);
    fails(&sandbox, "hadoop fs -ls / > /dev/full", 1, &["No space"]);
}

#[test]
fn tail_follows_a_file_until_it_is_removed() {
    let sandbox = Sandbox::with(&[("hdfs/f", "one\n")]);
    let script = "hadoop fs -tail -f -s 10 /f | {
          read -r line; echo two | hadoop fs -appendToFile - /f
          read -r line; echo $line; hadoop fs -rm /f; cat
        }";
    sandbox.run(&shimmed(&sandbox, script)).code(1).stdout("two\nDeleted /f\n");
}
