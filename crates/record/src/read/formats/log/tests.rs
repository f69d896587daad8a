//! Lines are written as a server would write them, and must be read back as the same values.

use bstr::ByteSlice;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use super::{Cutter, Log, Wanted};
use crate::read::batch::Batch;
use crate::table::description::Description;
use crate::value::time::{TimeFormat, TimeParser};

const TIME: &str = "04/Mar/2024:10:00:00 +0000";
/// What follows the user in a line of the combined format.
const TAIL: &str = r#"[04/Mar/2024:10:00:00 +0000] "GET /a HTTP/1.1" 200 10 "-" "curl/8""#;

fn try_log(format: &str) -> anyhow::Result<Log> {
    Log::new(&Description { log_format: Some(format.to_owned()), ..Description::default() })
}

fn log(format: &str) -> Log {
    try_log(format).unwrap()
}

fn fields_of(log: &Log, line: &str, wanted: Wanted) -> Vec<String> {
    let block = format!("{line}\n");
    let mut batch = Batch::default();
    let slots = log.template.slots_for(wanted.limit());
    Cutter::default().cut(block.as_bytes(), &log.template, slots, &mut batch);
    let rows = batch.all(block.as_bytes());
    rows.iter().flat_map(|row| row.fields()).map(|field| field.to_str_lossy().into()).collect()
}

#[track_caller]
fn assert_reads(format: &str, line: &str, wanted: &[&str]) {
    assert_eq!(fields_of(&log(format), line, Wanted::All), wanted, "{format}");
}

fn advice(format: &str, line: &str) -> Option<String> {
    log(format).misfit(line.as_bytes()).map(|misfit| misfit.to_string())
}

#[test]
fn directives_have_the_names_of_their_twins() {
    let ten = "ip,user,time,method,path,protocol,status,bytes,referer,agent";
    for (format, names) in [
        ("combined", ten),
        ("vhost_combined", &format!("server_name,server_port,{ten}")),
        ("%O %b %I %S", "bytes,body_bytes_sent,request_length,bytes_transferred"),
        ("%D", "request_time"),
        ("%D %{ms}T %T", "request_time_us,request_time_ms,request_time"),
        ("%s", "status"),
        ("%<s %>s", "original_status,status"),
        ("%h %a %{c}a %A", "ip,remote_addr,realip_remote_addr,server_addr"),
        ("%400,501{User-agent}i %!200{Referer}i", "agent,referer"),
        ("%{X-Forwarded-For}i %{ETag}o", "http_x_forwarded_for,sent_http_etag"),
        ("%{a}C %{B}e %{c}n %{SSL_CIPHER}x %{d}^ti", "cookie_a,env_b,note_c,ssl_cipher,trailer_d"),
        ("%{end:sec}t %{begin:msec}t %t", "end_time,time,time_2"),
        ("%m %U%q %r", "method,path,query_string,method_2,path_2,protocol"),
        ("$a $a $a_2 100%", "a,a_3,a_2"),
    ] {
        assert_eq!(log(format).names().to_string(), names, "{format}");
    }
}

#[test]
fn quotes_and_backslashes_of_a_configuration_may_stay() {
    for format in [r#"%u "%f"\t%b"#, r#"%u \"%f\"\t%b"#, r#""%u \"%f\"\t%b""#, "\"%u \"%f\"\t%b\""]
    {
        assert_reads(format, "ann \"a b\"\t5", &["ann", "a b", "5"]);
    }
    assert_reads(r#""%u" %b "%f""#, r#""ann" 5 "a b""#, &["ann", "5", "a b"]);
    assert_reads(r"%b%%\\$ %u", r"5%\$ ann", &["5", "ann"]);
}

#[test]
fn a_wrong_format_is_explained() {
    for (format, words) in [
        ("%h %Z", "`%Z`, which is no directive"),
        ("%i", "`%i`"),
        ("%{days}T", "`%{days}T`"),
        ("%h %{Referer", "ends within `%{Referer`"),
        ("%h %", "ends within"),
        ("%h%u", "some text between"),
        ("$uri$query_string", "some text between"),
        (r"%h\n%u", "line break"),
        ("%l", "no field that gives a column"),
        ("comined", "vhost-combined"),
        ("$a $", "a name after each"),
        (&"%b ".repeat(1001), "may have 1000"),
    ] {
        let message = try_log(format).err().unwrap().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_time_is_one_field_whatever_its_spelling() {
    for (format, time) in [
        ("%{%d/%b/%Y %T}t.%{msec_frac}t %{%z}t", "04/Mar/2024 10:00:00.000 -0000"),
        ("%{%F}t %{%T}t", "2024-03-04 10:00:00"),
        ("%{%c}t", "Mon Mar  4 10:00:00 2024"),
        ("%{%e %B %Y, %R}t", " 4 March 2024, 10:00"),
        ("%{end:sec}t.%{end:usec_frac}t", "1709546400.000000"),
        ("%{msec}t", "1709546400000"),
        ("%!404t", "[04/Mar/2024:10:00:00 +0000]"),
    ] {
        let format = format!("{format} %v");
        assert_reads(&format, &format!("{time} shop"), &[time, "shop"]);
        let implied = TimeFormat::new(log(&format).implied_time_format(), b'.');
        let moment = TimeParser { format: implied, ..TimeParser::default() }.parse(time.as_bytes());
        assert_eq!(moment.map(|moment| moment.as_secs()), Some(1_709_546_400), "{format}");
    }
    assert_reads("%!404t %v", "- shop", &["-", "shop"]);
}

#[test]
fn formats_that_took_the_zone_apart_still_do() {
    let clock = "04/Mar/2024:10:00:00";
    assert_reads("$time_local $_ $status", &format!("{TIME} 200"), &[clock, "200"]);
    assert_reads("[$time_local $z] $status", &format!("[{TIME}] 200"), &[clock, "+0000", "200"]);
    assert_reads("$time_local $status", &format!("{clock} 200"), &[clock, "200"]);
}

#[test]
fn a_value_may_hold_its_separator() {
    assert_reads("%a:%{remote}p %b", "2001:db8::1:5000 7", &["2001:db8::1", "5000", "7"]);
    assert_reads("%m %U%q %H", "GET /a b?c HTTP/1.1", &["GET", "/a b", "?c", "HTTP/1.1"]);
    assert_reads("%v%U%q %b", "shop/a 7", &["shop", "/a", "", "7"]);
    assert_reads("$request_uri,$status", "/a?b=1,404,200", &["/a?b=1,404", "200"]);
    assert_reads("$upstream_status, $request_time", "502, 200, 0.5", &["502, 200", "0.5"]);
    assert_reads("$remote_user $request", "a b GET / HTTP/1.1", &["a b", "GET", "/", "HTTP/1.1"]);
}

#[test]
fn a_line_that_leaves_doubt_stops_before_it() {
    assert_reads("$pid $request $status", "1 two words 400", &["1"]);
    assert_reads("$pid,$request_uri,$http_referer,$status", "1,/a,b,c,200", &["1"]);
    assert_reads("$upstream_status, $upstream_header_time, $pid", "502, 200, 1, 2, 7", &[]);
}

#[test]
fn a_misfit_names_the_format_to_use() {
    let rest = r#"%l %u %t "%r" %>s %b "%{Referer}i" "%{User-Agent}i"'"#;
    let nginx = r#"$remote_addr - $remote_user [$time_local] "$request" $status $_"#;
    for (format, front, wanted) in [
        ("combined", "shop.example:443 192.0.2.1 - -", "vhost-combined"),
        ("combined", "10.0.0.1:80 ::1 - ann", "vhost-combined"),
        ("combined", "shop.example 192.0.2.1 - -", &format!("'%v %h {rest}")),
        ("combined", "10.0.0.1 pc.example - ann", &format!("'%v %h {rest}")),
        ("combined", "shop 192.0.2.1 bob ann", &format!("'%v %h {rest}")),
        ("combined", "10.0.0.1, 10.0.0.2 - -", &format!("'%{{X-Forwarded-For}}i {rest}")),
        ("combined", "10.0.0.1, ::1 ::2 - -", &format!("'%{{X-Forwarded-For}}i %h {rest}")),
        ("vhost-combined", "192.0.2.1 - -", "combined"),
        ("vhost-combined", "2001:db8::1 - ann", "combined"),
        ("vhost-combined", "shop.example 192.0.2.1 - -", &format!("'%v %h {rest}")),
        (&format!("%v %h {}", rest.trim_end_matches('\'')), "192.0.2.1 - ann lee", "combined"),
        ("common", "192.0.2.1 - -", "combined"),
        (nginx, "shop.example 192.0.2.1 - -", &format!("'$server_name {nginx}'")),
    ] {
        let advice = advice(format, &format!("{front} {TAIL}")).unwrap_or_default();
        assert!(advice.ends_with(&format!("; use --log-format {wanted}")), "{front}: {advice}");
    }
}

#[test]
fn a_misfit_names_the_wrong_value() {
    for (format, line, words) in [
        ("%h %>s %b", "::1 GET / 200", "`GET` where the format has a status"),
        ("%h %>s %b", "::1 5 200", "`5` where the format has a status"),
        ("%t %b", "[error] 5", "`error` where the format has a time"),
        ("$time_iso8601 $pid", "shop 5", "`shop` where the format has a time"),
    ] {
        let advice = advice(format, line).unwrap_or_default();
        assert!(advice.contains(words) && advice.contains("--log-format"), "{advice}");
    }
}

#[test]
fn a_clean_line_is_no_misfit_wherever_it_is_cut_off() {
    let no_request = format!(r#"[{TIME}] "-" 408 -"#);
    for front in ["::1 - ann lee", "pc.example - -", "192.0.2.1:5000 - \"\"", "unix: bob a b c"] {
        for (format, host) in [("combined", ""), ("vhost-combined", "shop.example:443 ")] {
            for tail in [TAIL, &no_request] {
                let line = format!("{host}{front} {tail}");
                for end in 0..=line.len() {
                    assert_eq!(advice(format, &line[..end]), None, "{}", &line[..end]);
                }
            }
        }
    }
}

/// A field in both notations, with its columns, and a regex for what a server writes in it.
#[derive(Clone, Debug)]
struct Field {
    nginx: &'static str,
    apache: Option<&'static str>,
    columns: &'static str,
    values: &'static str,
}

const fn field(
    nginx: &'static str,
    apache: Option<&'static str>,
    columns: &'static str,
    values: &'static str,
) -> Field {
    Field { nginx, apache, columns, values }
}

const STATUS: Field = field("$status", Some("%>s"), "status", "[1-5][0-9]{2}");

const FIELDS: [Field; 12] = [
    field("$remote_addr", Some("%h"), "ip", r"10\.0\.0\.[0-9]|2001:db8::[0-9]|pc\.example"),
    field("$remote_user", Some("%u"), "user", "-|ann|ann lee"),
    field("$time_local", Some("%{%d/%b/%Y:%T %z}t"), "time", "04/Mar/2024:10:00:00 [+-]0100"),
    field("$request", Some("%r"), "method,path,protocol", "(GET|POST) /[a,:|]{0,3} HTTP/1\\.1"),
    field("$body_bytes_sent", Some("%b"), "bytes", "-|[0-9]{1,2}|[0-9]{4}"),
    field("$request_time", Some("%D"), "request_time", "[0-9]{4}"),
    field("$http_referer", Some("%!200{Referer}i"), "referer", "-|http://a/(b,c)?"),
    field("$http_user_agent", Some("%{User-Agent}i"), "agent", r"curl|Moz \(X; a, like b\)"),
    field(
        "$http_x_forwarded_for",
        Some("%{X-Forwarded-For}i"),
        "http_x_forwarded_for",
        r"-|10\.0\.0\.1(, ?10\.0\.0\.2|, ::1){0,2}",
    ),
    field("$upstream_status", None, "upstream_status", "(-|502)((, | : )(-|200)){0,3}"),
    field("$upstream_addr", None, "upstream_addr", r"-|10\.0\.0\.1:80((, | : )unix:/s){0,2}"),
    field("$upstream_header_time", None, "upstream_header_time", r"0\.5((, | : )(-|1\.5)){0,2}"),
];

/// A format, a line of it, and the names and values that it should give.
#[derive(Debug, Default)]
struct Case {
    format: String,
    line: String,
    names: Vec<&'static str>,
    values: Vec<String>,
}

/// Some fields in any order, and last a status. `quotes` says which fields may have them.
fn cases(separators: &'static [&'static str], quotes: &'static [bool]) -> BoxedStrategy<Case> {
    let fields = subsequence(&FIELDS[..], 0..7).prop_shuffle().prop_flat_map(move |mut fields| {
        fields.push(STATUS);
        let written = |field: Field| (Just(field.clone()), field.values, select(quotes));
        fields.into_iter().map(written).collect::<Vec<_>>()
    });
    (fields, select(separators), any::<bool>()).prop_map(write_case).boxed()
}

fn write_case((fields, separator, is_apache): (Vec<(Field, String, bool)>, &str, bool)) -> Case {
    let mut case = Case::default();
    for (field, value, is_quoted) in fields {
        let Some(spelling) = (if is_apache { field.apache } else { Some(field.nginx) }) else {
            continue;
        };
        let before = if case.format.is_empty() { "" } else { separator };
        let quote = if is_quoted { "\"" } else { "" };
        case.format += &format!("{before}{quote}{spelling}{quote}");
        case.line += &format!("{before}{quote}{value}{quote}");
        let columns = field.columns.split(',');
        case.values.extend(value.splitn(columns.clone().count(), ' ').map(String::from));
        case.names.extend(columns);
    }
    if is_apache {
        case.format = format!("\"{}\"", case.format.replace('"', "\\\"").replace('\t', "\\t"));
    }
    case
}

const FRAGMENTS: [&str; 23] = [
    "%",
    "{",
    "}",
    "t",
    "U",
    "q",
    "^",
    "é",
    "\"",
    "\\",
    " ",
    ",",
    ":",
    "%h",
    "%u",
    "%r",
    "%U",
    "%q",
    "%>s",
    "%{%c}t",
    "$",
    "$upstream_addr",
    "$request",
];

proptest! {
    #![proptest_config(ProptestConfig::with_cases(1000))]

    #[test]
    fn values_that_quotes_or_tabs_set_apart_come_back(
        case in prop_oneof![
            cases(&["\t", " | "], &[false, true]),
            cases(&[" ", ",", ":"], &[true]),
        ],
        limit in 0..10usize,
    ) {
        let log = log(&case.format);
        prop_assert_eq!(log.names().to_string(), case.names.join(","));
        prop_assert_eq!(&fields_of(&log, &case.line, Wanted::All), &case.values);
        let first = fields_of(&log, &case.line, Wanted::First(limit));
        prop_assert!(case.values.starts_with(&first));
        prop_assert!(first.len() >= limit.min(case.values.len()));
        prop_assert_eq!(log.misfit(case.line.as_bytes()), None);
    }

    #[test]
    fn bare_values_come_back_or_the_row_is_short(
        case in cases(&[" ", ",", ":", ", ", "|"], &[false]),
    ) {
        let fields = fields_of(&log(&case.format), &case.line, Wanted::All);
        prop_assert!(case.values.starts_with(&fields), "{fields:?}");
    }

    #[test]
    fn lists_times_and_requests_need_no_quotes(case in cases(&[" "], &[false, true])) {
        // Free text needs quotes, or a line may be ambiguous.
        prop_assume!(!case.names.contains(&"agent") && !case.line.contains("ann lee"));
        prop_assert_eq!(fields_of(&log(&case.format), &case.line, Wanted::All), case.values);
    }

    #[test]
    fn no_format_and_no_line_panics(
        format in vec(select(&FRAGMENTS[..]), 0..9),
        line in "(GET | HTTP/|[ ,:/?\"\\\\a2é-]){0,20}",
    ) {
        if let Ok(log) = try_log(&format.concat()) {
            let fields = fields_of(&log, &line, Wanted::All);
            prop_assert!(fields.len() <= log.names().count());
            prop_assert!(fields.iter().all(|field| line.contains(field)));
            log.misfit(line.as_bytes());
        }
    }
}
