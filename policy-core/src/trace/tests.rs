use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

const LOAD: Purpose<'_> = Purpose::Load { metrics: &["queue_length"] };
const MIB: i64 = 1 << 20;

fn load(text: &str) -> Trace {
    Trace::read("load.csv", text.as_bytes(), LOAD).unwrap()
}

fn refusal(text: &str) -> String {
    read(text.as_bytes(), LOAD).unwrap_err()
}

fn points(trace: &Trace, measure: &Measure) -> Vec<(u64, i64)> {
    trace.total(measure, |_| true).iter().map(|point| (point.at.as_secs(), point.value)).collect()
}

#[test]
fn every_dialect_gives_the_same_values() {
    for text in [
        "time,cpu,memory\n0,250m,512Mi\n60,1.5,1.5Gi\n",
        "time,cpu,memory\r\n60,1500m,1610612736\r\n\r\n0,0.25,536870912\r\n60,1.5,1536Mi",
        "sep=;\nLoad over time; web\n;;\nTime;CPU (cores);Memory MiB\n0;0,25;512\n60;1,5;1.536\n",
        "Timestamp\tcpu_millicores\tmem_bytes\n1767603600000\t250\t536 870 912\n1767603660000\t1500\t1610612736\n",
        "t,cpu (m),memory\n0s,250,\"536,870,912\"\n1m,\"1,500\",\"1,610,612,736\"\nTotal,1750,\n",
        "\"Time\",\"CPU usage\",\"Memory usage\"\n2026-01-05 09:00:00,0.250,512 MiB\n2026-01-05 09:01:00,1.50,1.50 GiB\n",
        "date,time,cpuUsage,memoryGiB\n1/13/2026,11:59 PM,2.5E-1,0.5\n1/14/2026,12:00 AM,1.5000000000000002,1.5\n",
        "```csv\ntime,cpu,memory\n0,250m,512Mi\n60,1.5,1.5Gi\n```\n",
        "time,cpu,memory\ns,m,MiB\n0,250,512\n60,1500,1536\n",
        "series,time,value\ncpu,0,0.25\nmemory,0,512Mi\ncpu,60,1.5\nmemory,60,1.5Gi\n",
    ] {
        let trace = load(text);
        assert_eq!(points(&trace, &Measure::Cpu), [(0, 250), (60, 1500)], "{text}");
        assert_eq!(points(&trace, &Measure::Memory), [(0, 512 * MIB), (60, 1536 * MIB)], "{text}");
    }
}

#[test]
fn utf_16_is_read() {
    let text = "time\tcpu\r\n0\t2\r\n";
    let bytes: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(Trace::read("load.csv", &bytes, LOAD).unwrap(), load(text));
}

#[test]
fn every_form_of_a_date_gives_the_same_instant() {
    for time in [
        "1768381200",
        "1768381200000",
        "1768381200000000000",
        "2026-01-14T09:00:00Z",
        "2026-01-14T10:00:00.000+01:00",
        "2026-01-14 04:00:00 -0500 EST",
        "2026/01/14 9:00",
        "14.01.2026 09:00",
        "14/01/26 09:00",
        "1/14/2026 9:00:00 AM",
        "\"Wed, 14 Jan 2026 09:00:00 GMT\"",
        "\"January 14, 2026 9:00 am\"",
        "20260114T090000Z",
        "46036.375",
    ] {
        assert_eq!(load(&format!("time,cpu\n{time},1\n")).start, Some(Duration::from_secs(1_768_381_200)), "{time}");
    }
}

#[test]
fn what_cannot_be_told_is_refused_with_its_row_and_value() {
    for (text, expected) in [
        ("time,cpu\n0,1\n\n0,2\n", "rows 2 and 4 have the same time"),
        ("time,cpu\r\n0,1\r\n\r\n60,-2\r\n", "row 4: \"-2\" under \"cpu\" is negative"),
        ("time;cpu\n0;1,500\n", "row 2: \"1,500\" under \"cpu\" has a separator"),
        ("time,cpu\n0,1,5\n", "row 2 has 3 cells"),
        ("time,cpu,memory\n0,1,512\n", "row 2: \"512\" under \"memory\" has no unit"),
        ("time,cpu,memory\n0,1,512m\n", "\"512m\" under \"memory\" has a unit that does not fit"),
        ("time,cpu\n0,80%\n", "\"80%\" under \"cpu\" has a unit that does not fit"),
        ("time,cpu %\n0,80\n", "A percentage will not do"),
        ("time,cpu\n01/02/2026,1\n02/02/2026,1\n", "\"01/02/2026\" in row 2 may have the day or the month first"),
        ("time,cpu\n13/02/2026,1\n02/14/2026,1\n", "has the day first, but \"02/14/2026\" in row 3"),
        ("time,cpu\n23:59,1\n00:00,2\n", "row 3 may be on the next day"),
        ("time,cpu\n0,1\n2026-01-05,2\n", "mix a date with a time from the start"),
        ("time,cpu,note\n0,1,\"oops\n60,2,\n", "row 2 opens a quote"),
        ("0,1\n60,2\n", "no header row"),
        ("time,cpu\n", "no row has a value"),
        (r#"{"status":"error","error":"parse error"}"#, "Prometheus refused the query: parse error"),
        (r#"{"status":"success","data":{"result":[]}}"#, "matched no series"),
    ] {
        assert!(refusal(text).contains(expected), "{text}: {}", refusal(text));
    }
}

#[test]
fn a_doubt_or_a_gap_is_noted() {
    for (text, expected) in [
        ("time,cpu\n0,250\n60,400\n", "row 3: \"400\" under \"cpu\" has no unit and is read as cores"),
        ("time,cpu\n0,1\n60,1\n120,1\n180,\n420,2\n", "1 gap, the longest of 5m after row 4"),
        ("time,cpu,cpu_limit\n0,1,2\n", "left out \"cpu_limit\""),
        ("time,cpu,memory\n0,1,\n60,1,1Gi\n", "row 2 has no value under \"memory\""),
        ("time,pod,cpu\n0,web,1\n60,web.,1\n", "row 3: \"web.\" is not a Kubernetes name"),
        ("Time,web-1\n0,0.5\n", "\"web-1\" read as CPU"),
    ] {
        assert!(load(text).notes.concat().contains(expected), "{text}: {:?}", load(text).notes);
    }
    assert_eq!(load("time,cpu\n0,1\n300,4\n3600,2\n3660,1\n").notes, [""; 0]);
}

#[test]
fn a_metric_is_found_under_the_autoscalers_name() {
    let trace = load("time,Queue Length\n0,1.2 K\n30,500m\n");
    assert_eq!(points(&trace, &Measure::Metric("queue_length".into())), [(0, 1_200_000), (30, 500)]);
}

#[test]
fn a_usage_history_has_a_series_for_each_container_and_measure() {
    let text =
        "time,namespace,container,cpu,memory,oom\n0,shop,app,1,,\n0,shop,proxy,,64Mi,false\n60,Shop,App,2,,true\n";
    let trace = Trace::read("usage.csv", text.as_bytes(), Purpose::Usage).unwrap();
    let series: Vec<_> =
        trace.series.iter().map(|s| (&s.measure, s.labels.container.as_str(), s.points.len())).collect();
    assert_eq!(series, [(&Measure::Cpu, "app", 2), (&Measure::Memory, "proxy", 1), (&Measure::Oom, "app", 1)]);
    assert!(trace.series.iter().all(|series| series.labels.namespace == "shop"));
}

#[test]
fn the_pods_of_a_reply_add_up_while_they_last() {
    let trace = load(
        r#"{"status":"success","data":{"resultType":"matrix","result":[
          {"metric":{"pod":"a","container":"app"},"values":[[1000,"0.5"],[1060,"0.25"]]},
          {"metric":{"pod":"a"},"values":[[1000,"0.5"],[1060,"0.25"]]},
          {"metric":{"pod":"b","container":"app"},"values":[[1000,"1"],[1060,"NaN"],[1120,"2"]]}]}}"#,
    );
    assert_eq!(points(&trace, &Measure::Cpu), [(0, 1500), (60, 1250), (120, 2000)]);
    assert_eq!(trace.end(), Duration::from_secs(120));
}

#[test]
fn a_raw_counter_is_refused() {
    let reply =
        r#"{"data":{"result":[{"metric":{"__name__":"container_cpu_usage_seconds_total"},"values":[[1,"9"]]}]}}"#;
    assert!(refusal(reply).contains("Query rate(container_cpu_usage_seconds_total[5m])"));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 500, ..Config::default() })]

    #[test]
    fn any_table_is_refused_or_read_in_order(
        header in r"(time|date;time|t \(h\))[,;](cpu|memory|pod;oom|value;series|é\{a=b\})",
        rows in prop::collection::vec(
            r#"([0-9]{1,3}|[0-9]{1,25}|[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4}[ T][0-9]{1,2}:[0-9]{2}(é|Z| PM|\+[0-9]{1,5})?|\PC{0,6})[,;]("?-?[0-9., ]{1,30}(e-?[0-9]{1,5})?(m|Pi| GB)?"?|[0-9]{1,9}|\PC{0,6})"#,
            0..4,
        ),
    ) {
        if let Ok(trace) = read(format!("{header}\n{}", rows.join("\n")).as_bytes(), LOAD) {
            for series in &trace.series {
                prop_assert!(series.points.is_sorted_by(|a, b| a.at < b.at));
                prop_assert!(trace.total(&series.measure, |_| true).iter().all(|point| point.value >= 0));
            }
        }
    }

    #[test]
    fn millicores_come_out_exactly_however_they_are_written(milli in 0i64..100_000) {
        let (whole, part) = (milli / 1000, milli % 1000);
        let trace = load(&format!("time;cpu\n0;{milli}m\n1;{whole},{part:03}\n2;{milli}e-3\n3;0,5\n"));
        prop_assert_eq!(points(&trace, &Measure::Cpu), [(0, milli), (1, milli), (2, milli), (3, 500)]);
    }
}
