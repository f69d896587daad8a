//! No HDFS path reaches outside the root.

use bstr::ByteSlice;

use super::{fails, prints, shimmed};
use crate::sandbox::Sandbox;

/// Ends a script unless `/` is the root that the test has made, before anything is removed.
const ENSURE_ROOT: &str = "hadoop fs -test -e /this-is-the-root || exit\n";

/// A root with links to the folder `outside`.
fn with_links() -> Sandbox {
    let sandbox = Sandbox::with(&[
        ("outside/f", "secret\n"),
        ("new", "new\n"),
        ("hdfs/this-is-the-root", ""),
        ("hdfs/d/f", "inside\n"),
    ]);
    sandbox.stdout("ln -s ../outside hdfs/link; ln -s ../../outside/f hdfs/d/file-link");
    sandbox
}

#[test]
fn an_empty_variable_removes_nothing() {
    let sandbox = Sandbox::with(&[
        ("hdfs/this-is-the-root", ""),
        ("hdfs/out/a", ""),
        ("hdfs/user/ann/f", ""),
    ]);
    let before = sandbox.stdout("find hdfs | sort");
    for path in [
        "$EMPTY",
        "\"$EMPTY\"",
        "/out \"$EMPTY\"",
        "/$EMPTY",
        "/$EMPTY/",
        "/$EMPTY/out",
        "/out/$EMPTY/..",
        r"/out/\\$EMPTY",
        "hdfs://localhost:9000$EMPTY",
        "hdfs://$EMPTY",
        "\"/out/{$EMPTY,b}\"",
    ] {
        prints(
            &sandbox,
            &format!("{ENSURE_ROOT}hadoop fs -rm -r {path} || echo refused"),
            "refused\n",
        );
        assert_eq!(sandbox.stdout("find hdfs | sort"), before, "{path}");
    }
}

#[test]
fn a_link_is_neither_read_nor_written() {
    let sandbox = with_links();
    for call in [
        "fs -cat /link/f",
        "fs -cat '/l*/*'",
        "fs -ls /link",
        "fs -get /d got",
        "fs -put -f new /d/file-link",
        "fs -appendToFile new /d/file-link",
        "fs -chmod -R 700 /d",
        "streaming -input /d -output /out -mapper cat",
        "streaming -input '/*/f' -output /out -mapper cat",
        "streaming -input /d/f -output /link/out -mapper cat",
        "streaming -files hdfs:///d -input /d/f -output /out -mapper cat",
        "streaming -input /d/f -output /out -mapper cat -cacheFile /link/f#f",
    ] {
        let message = fails(&sandbox, &format!("hadoop {call}"), 1, &["symbolic link"]);
        assert!(call.contains("/link/f") || !message.contains("link/f"), "{message}");
    }
    sandbox.prints("ls outside got; cat outside/f", "got:\nf\n\noutside:\nf\nsecret\n");
}

#[test]
fn a_change_of_a_hard_link_reaches_only_the_name_in_the_root() {
    let sandbox = with_links();
    let script = "ln outside/f hdfs/f; hadoop fs -appendToFile new /f; cat outside/f hdfs/f";
    prints(&sandbox, script, "secret\nsecret\nnew\n");
    let script = "touch -d @5 empty; ln empty hdfs/a; ln empty hdfs/b
        hadoop fs -touchz /a; hadoop fs -chmod 600 /b; stat -c '%Y %h' empty";
    prints(&sandbox, script, "5 1\n");
}

#[test]
fn an_hdfs_uri_is_never_taken_for_a_local_path() {
    let sandbox = with_links();
    fails(&sandbox, "hadoop fs -get -f /d/f hdfs://$PWD/outside/f", 1, &["not one in HDFS"]);
    fails(&sandbox, "hadoop fs -moveFromLocal hdfs://$PWD/outside/f /g", 1, &["not one in HDFS"]);
    fails(&sandbox, "USER=../.. hadoop fs -ls", 1, &["set USER"]);
    assert_eq!(sandbox.read("outside/f"), "secret\n");
}

#[test]
fn random_calls_neither_change_nor_show_what_is_outside() {
    #[rustfmt::skip]
    const NAMES: [&str; 14] = [
        "d", "f", "link", "file-link", "outside", "*", "?*", ".*", "..", ".", "", r"\.\.", "{..,d}", "{/..,}",
    ];
    #[rustfmt::skip]
    const CALLS: [&str; 14] = [
        "fs -rm -r PATH", "fs -rmdir PATH", "fs -cat PATH", "fs -mkdir -p PATH", "fs -touchz PATH",
        "fs -put -f new PATH", "fs -appendToFile new PATH", "fs -mv PATH /moved", "fs -mv /d/f PATH",
        "fs -cp PATH /copy", "fs -cp -f /d PATH", "fs -getmerge PATH ../merged",
        "streaming -input PATH -output /out -mapper cat", "streaming -input /d/f -output PATH",
    ];
    let mut random = fastrand::Rng::with_seed(20);
    for _ in 0..20 {
        let sandbox = with_links();
        let mut script = ENSURE_ROOT.to_owned();
        for _ in 0..20 {
            // Two names at most, so that even a path which did escape would stay in the sandbox.
            let names = [(); 2].map(|()| NAMES[random.usize(..NAMES.len())]);
            let path = format!("'/{}'", names[..random.usize(1..=2)].join("/"));
            script +=
                &format!("hadoop {}\n", CALLS[random.usize(..CALLS.len())].replace("PATH", &path));
        }
        script += "grep -rs secret hdfs ../merged; true";
        let outside =
            "find . -path ./hdfs -prune -o -type f -printf '%p %s %T@\\n' -o -print | sort";
        let before = sandbox.stdout(outside);
        assert!(!sandbox.stdout(&shimmed(&sandbox, &script)).contains_str("secret"), "{script}");
        assert_eq!(sandbox.stdout(outside), before, "{script}");
        assert!(sandbox.path("hdfs").is_dir(), "{script}");
    }
}
