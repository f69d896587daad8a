//! Access logs in the formats that Apache and nginx can be set to write.

use crate::sandbox::Sandbox;

const COMBINED: &str = r#"192.0.2.1 - - [04/Mar/2024:10:00:00 +0000] "GET /a HTTP/1.1" 200 10 "-" "curl/8"
192.0.2.2 - ann lee [04/Mar/2024:10:00:01 +0000] "GET /b HTTP/1.1" 404 20 "-" "Some Browser"
192.0.2.1 - - [04/Mar/2024:11:00:02 +0000] "GET /a HTTP/1.1" 304 - "-" "curl/8"
"#;

/// The lines of [`COMBINED`], each with this text before and after it.
fn combined_between(before: &str, after: &str) -> String {
    COMBINED.lines().map(|line| format!("{before}{line}{after}\n")).collect()
}

/// Requires one result of `groupby`, in one split or many, and from a folder of the same rows.
#[track_caller]
fn assert_grouped(log: &str, format: &str, flags: &str, wanted: &str) {
    let sandbox = Sandbox::with(&[("a.log", log)]);
    let input = format!("a.log --log-format '{format}'");
    sandbox.prints(&format!("tabmill run groupby {input} {flags}"), wanted);
    sandbox.prints(&format!("tabmill run groupby {input} {flags} --split-size 40"), wanted);
    sandbox.stdout(&format!("tabmill run filter {input} -o kept"));
    sandbox.prints(&format!("tabmill run groupby kept {flags}"), wanted);
}

#[test]
fn the_usual_formats_have_names() {
    let flags = "--key ip,user --agg count,sum:bytes";
    let wanted = "192.0.2.1\t-\t2\t10\n192.0.2.2\tann lee\t1\t20\n";
    assert_grouped(COMBINED, "combined", flags, wanted);
    let common: String = COMBINED
        .lines()
        .map(|line| line.split(" \"-\"").next().unwrap().to_owned() + "\n")
        .collect();
    assert_grouped(&common, "common", flags, wanted);

    let log = combined_between("shop.example:443 ", "");
    assert_grouped(&log, "vhost-combined", flags, wanted);
    let by_host = "--key server_name,server_port --agg count";
    assert_grouped(&log, "vhost_combined", by_host, "shop.example\t443\t3\n");
}

#[test]
fn apaches_string_is_taken_as_its_configuration_has_it() {
    let log = combined_between("", "\t1500");
    let escaped = r#"%h %l %u %t \"%r\" %>s %b \"%{Referer}i\" \"%{User-Agent}i\"\t%D"#;
    let plain = escaped.replace("\\\"", "\"").replace("\\t", "\t");
    let flags = "--key agent,time:hour --agg sum:bytes,sum:request_time";
    let wanted = "Some Browser\t2024-03-04T10:00:00Z\t20\t1500\n\
                  curl/8\t2024-03-04T10:00:00Z\t10\t1500\n\
                  curl/8\t2024-03-04T11:00:00Z\t\t1500\n";
    for format in [escaped, &format!("\"{escaped}\""), &plain] {
        assert_grouped(&log, format, flags, wanted);
    }
}

#[test]
fn a_time_may_be_put_together_from_several_directives() {
    let log = "2024-03-04 10:00:00.250 +0100 /a?x=1 5\n2024-03-04 10:00:01.500 +0100 /a 7\n";
    let format = "%{%F %T}t.%{msec_frac}t %{%z}t %U%q %B";
    let wanted = "/a\t2024-03-04T09:00:01.5Z\t12\n";
    assert_grouped(log, format, "--key path --agg max:time,sum:bytes", wanted);
}

#[test]
fn a_retried_request_shifts_no_column() {
    let log = "10.0.0.1:80 200 0.25 0.300 a\n\
               10.0.0.1:80, 10.0.0.2:80 502, 200 -, 0.25 0.500 a\n\
               10.0.0.1:80, 10.0.0.2:80 : unix:/s 502, 404 : 200 0.1, 0.1 : 0.1 0.400 b\n\
               - - - 0.001 b\n";
    let format = "$upstream_addr $upstream_status $upstream_response_time $request_time $host";
    assert_grouped(log, format, "--key host --agg sum:request_time", "a\t0.8\nb\t0.401\n");
    let statuses = "-\t1\n200\t1\n502, 200\t1\n502, 404 : 200\t1\n";
    assert_grouped(log, format, "--key upstream_status --agg count", statuses);

    // A list is no number, but a dash is a missing one.
    let sandbox = Sandbox::with(&[("a.log", log)]);
    let sum = format!(
        "tabmill run groupby a.log --log-format '{format}' --agg sum:upstream_response_time"
    );
    sandbox.fails(&sum, 1, &["line 2", "-, 0.25"]);
    sandbox.prints(&format!("{sum} --max-bad 2"), "0.25\n");
}

#[test]
fn values_without_quotes_keep_their_spaces_and_commas() {
    let log = "10.0.0.1, 10.0.0.2 04/Mar/2024:10:00:00 +0100 GET /a HTTP/1.1 200\n\
               - 04/Mar/2024:10:00:01 +0100 - 400\n";
    let format = "$http_x_forwarded_for $time_local $request $status";
    let wanted = "200\t/a\t2024-03-04T09:00:00Z\n400\t\t2024-03-04T09:00:01Z\n";
    assert_grouped(log, format, "--key status,path --agg min:time", wanted);

    let log = "/a?ids=1,2,200,Moz (KHTML, like Gecko),5\n/b,404,curl,7\n";
    let format = "$request_uri,$status,$http_user_agent,$body_bytes_sent";
    let wanted = "/a?ids=1,2\t200\t5\n/b\t404\t7\n";
    assert_grouped(log, format, "--key path,status --agg sum:bytes", wanted);
}

#[test]
fn a_line_that_can_be_cut_in_two_ways_is_a_bad_row() {
    let sandbox = Sandbox::with(&[("a.log", "GET /a HTTP/1.1 200\nnot http 400\n")]);
    let run = "tabmill run distinct a.log --log-format '$request $status' --key status";
    sandbox.fails(run, 1, &["line 2", "--log-format"]);
    sandbox.prints(&format!("{run} --max-bad 1"), "200\n");
}

#[test]
fn a_bare_executable_takes_the_same_formats() {
    let sandbox = Sandbox::with(&[("a.log", &combined_between("shop.example:443 ", ""))]);
    let map = "mr-filter map --select server_port,status < a.log --log-format";
    let wanted = "443\t200\n443\t404\n443\t304\n";
    sandbox.prints(&format!("{map} vhost-combined"), wanted);
    sandbox.prints(&format!(r#"{map} '%v:%p %h %l %u %t \"%r\" %>s %b'"#), wanted);
}

#[test]
fn an_unknown_directive_is_refused() {
    let sandbox = Sandbox::with(&[("a.log", COMBINED)]);
    let run = "tabmill run filter a.log --log-format '%h %J' -o out";
    sandbox.fails(run, 1, &["--log-format", "`%J`"]);
}
