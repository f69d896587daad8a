//! The values of operators, functions and buckets.

use bstr::ByteSlice;

use super::{quoted, tables, values_are};
use crate::sandbox::Sandbox;

#[test]
fn the_example_of_each_function_gives_its_result() {
    let sandbox = Sandbox::new();
    let listing = sandbox.stdout("tabmill functions");
    for function in expr::GROUPS.iter().flat_map(|group| group.functions) {
        let (example, result) = function.example;
        assert!(example.contains(&format!("{}(", function.name)), "{example}");
        assert!(listing.contains_str(function.usage()) && listing.contains_str(example));
        let derive = quoted(&format!("x = {example}"));
        let rows = sandbox.stdout(&format!("echo 1 | mr-filter map --derive {derive} --select x"));
        assert_eq!(rows.to_string().lines().collect::<Vec<_>>().join(", "), result);
    }
    sandbox.prints("tabmill functions CIDR | cut -c1-12 | head -2", "URLs, networ\n  in_network\n");
    sandbox.fails("tabmill functions nothing-at-all", 1, &["no function mentions"]);
}

#[test]
fn arithmetic_is_exact_at_any_size() {
    values_are(
        "",
        &[
            ("price * qty - 0.9", "199"),
            ("-2 * 3 + 10 % 4 - -qty", "6"),
            ("9223372036854775807 + qty", "9223372036854775817"),
            (
                "price * 9999999999999999 * 9999999999999999",
                "1998999999999999600200000000000019.99",
            ),
            ("(qty * 1e40 + 7) % 10", "7"),
            ("-7.5 // (qty - 8)", "-3"),
            ("-7.5 % (qty - 8)", "-1.5"),
            ("2 / -(qty - 7)", "-0.666666666666667"),
            ("qty / 0", ""),
            ("qty % 0", ""),
            ("round(-cost, -1)", "-30"),
            ("round(1e45 + qty * 0.05)", "1000000000000000000000000000000000000000000001"),
            ("floor(-1e-50 * qty)", "-1"),
            ("pow(1.05, qty * 3)", "4.32194237515066"),
            ("pow(-qty, -3)", "-0.001"),
            ("pow(qty - 7, 50)", "717897987691852588770249"),
            ("pow(0, -qty)", ""),
            ("ln(qty / 10)", "0"),
            ("price::integer", "20"),
        ],
    );
}

#[test]
fn numbers_in_fixed_point_agree_with_those_that_do_not_fit_it() {
    // One number with an exponent takes its whole batch the long way.
    let rows: String = (0..1000_i64)
        .map(|n| format!("{}\t{}.{:02}\n", n % 3, n.pow(6) % 99_999_999_999 - 500, n % 100))
        .collect();
    let sandbox = Sandbox::with(&[("plain", &rows), ("long", &rows.replace('\n', "e0\n"))]);
    let flags = "--derive 'a = #2 * #2 - #1' --derive 'b = a * #2' --where 'a > #2 + 250000'";
    for call in ["filter --select a,b", "groupby --key 1 --agg sum:a,avg:b,sum:2,max:a"] {
        let wanted = sandbox.stdout(&format!("tabmill run {call} long {flags}"));
        sandbox.prints(&format!("tabmill run {call} plain {flags}"), wanted);
    }
}

#[test]
fn a_value_is_converted_where_an_operator_asks() {
    values_are(
        "",
        &[
            ("split_part('a-07', '-', 2) + qty", "17"),
            ("lpad(qty * 2, 4, '0')", "0020"),
            ("qty::num || ''", ""),
            ("concat(qty::num, '', true)", "10true"),
            ("qty < cost", "true"),
            ("qty::text < '9'", "true"),
            ("qty < item", "true"),
            ("greatest(qty, '9')", "9"),
            ("greatest(qty, price)", "19.99"),
            ("coalesce(try_cast(note as time), 'never')", "never"),
            ("if(qty > 5, 'yes', 'no')::boolean::num", "1"),
            ("case qty when 1 then 'one' when 10 then 'ten' end", "ten"),
            ("CASE WHEN \"QTY\" Is Not Null THEN #1 END", "ink"),
            ("len(item) + len('[1,2]') + length(#last)", "21"),
        ],
    );
    let sandbox = Sandbox::with(&[("de.csv", "a;b\n1.234,5;NA\n0,5;2\n")]);
    let flags =
        "--thousands . --null NA --derive 'x = trim(a) * 1.5' --derive \"y = coalesce(b, 'NA')\"";
    sandbox.prints(
        &format!("tabmill run groupby de.csv {flags} --key y --agg sum:x"),
        "y\tsum_x\n2\t0.75\nNA\t1851.75\n",
    );
}

#[test]
fn times_follow_the_clocks_of_the_zone() {
    values_are(
        "--zone Europe/Berlin",
        &[
            ("'2024-03-30 12:00' + interval 1 day", "2024-03-31T12:00:00+02:00"),
            ("'2024-03-30 12:00' + interval 24 hour", "2024-03-31T13:00:00+02:00"),
            ("interval (qty / 10) month + date '2024-01-31'", "2024-02-29T00:00:00+01:00"),
            ("'2024-01-02' - interval '1 day 1.5 hours'", "2023-12-31T22:30:00+01:00"),
            ("extract(hour from to_timestamp(qty))", "1"),
            ("'2024-06-01T23:30:00Z'::date", "2024-06-02T00:00:00+02:00"),
            (
                "strftime(strptime('1 Jul 10:00 +05:30', '%d %b %H:%M %z'), '%Y %H %Z')",
                "1900 05 Europe/Berlin",
            ),
            ("epoch(strptime('1970 00Z', '%Y %H%z'))", "0"),
        ],
    );
    let sandbox = tables();
    let run =
        "tabmill run groupby a.log --format access-log --zone Europe/Berlin --derive 'at = time'";
    sandbox.stdout(&format!("{run} --key at --agg max:at -o local"));
    let wanted = "2024-03-31T03:30:00+02:00\t3\n";
    sandbox.prints("tabmill run groupby local --derive 'h = hour(at)' --where 'h > 1' --key max_at,h | cut -f1,2", wanted);
}

#[test]
fn buckets_have_any_length() {
    let sandbox = Sandbox::with(&[("t.csv", "at\n2024-11-03T06:44:59.5Z\n")]);
    for (suffix, in_utc, in_new_york) in [
        ("second", "2024-11-03T06:44:59Z", "2024-11-03T01:44:59-05:00"),
        ("15s", "2024-11-03T06:44:45Z", "2024-11-03T01:44:45-05:00"),
        ("5m", "2024-11-03T06:40:00Z", "2024-11-03T01:40:00-05:00"),
        ("6h", "2024-11-03T06:00:00Z", "2024-11-03T00:00:00-04:00"),
        ("week", "2024-10-28T00:00:00Z", "2024-10-28T00:00:00-04:00"),
        ("quarter", "2024-10-01T00:00:00Z", "2024-10-01T00:00:00-04:00"),
        ("year", "2024-01-01T00:00:00Z", "2024-01-01T00:00:00-05:00"),
    ] {
        let run = format!("tabmill run distinct t.csv --key at:{suffix}");
        sandbox.prints(&run, format!("at\n{in_utc}\n"));
        sandbox.prints(&format!("{run} --zone America/New_York"), format!("at\n{in_new_york}\n"));
    }
}

#[test]
fn a_name_that_ends_like_a_bucket_is_still_a_name() {
    let sandbox = Sandbox::with(&[
        ("l.csv", "load:5m,load\n10,1\n9,2\n"),
        ("l.jsonl", "{\"sales:year\":7}\n"),
    ]);
    sandbox.prints(
        "tabmill run groupby l.csv --where 'load:5m > 9' --key load:5m",
        "load:5m\tcount\n10\t1\n",
    );
    sandbox.prints("tabmill run sort l.csv --by load:5m:num | cut -f2", "load\n2\n1\n");
    sandbox.prints("tabmill run groupby l.jsonl --key sales:year --agg sum:sales:year", "7\t7\n");
    sandbox.prints("mr-filter map --format jsonl --select sales:year < l.jsonl", "7\n");
}

#[test]
fn a_value_is_extracted_from_json() {
    let json = r#"'{"a":[1,{"b.c":"x\u0041"}], "n":null, "q":2.50}'"#;
    for (path, wanted) in [
        ("q", "2.50"),
        ("$.a[0]", "1"),
        ("$.a[1].\"b.c\"", "xA"),
        ("$.a[2]", ""),
        ("$.q.deeper", ""),
        ("n", ""),
    ] {
        values_are("", &[(&format!("json_extract_string({json}, '{path}')"), wanted)]);
    }
    values_are("", &[(&format!("json_extract_string({json}, 'q') * 2"), "5")]);
    values_are("", &[(&format!("json_extract_string({json}, 'n') is null"), "true")]);
    let derive = quoted("x = json_extract_string(note, 'a')");
    tables().fails(&format!("tabmill run filter s.csv --derive {derive}"), 1, &["is not JSON"]);
}
