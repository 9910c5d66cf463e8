use std::rc::Rc;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::model::Pod;

fn read(spec: &str) -> Rc<PodSpec> {
    let yaml = format!("spec: {{{spec}}}");
    Pod::read(crate::manifest::parse(&yaml).unwrap().root().unwrap()).spec
}

fn spec(container: &str, limits: &str) -> Rc<PodSpec> {
    read(&format!("containers: [{{name: app, resources: {{limits: {{{limits}}}}}, {container}}}]"))
}

fn resized(container: &str, resource: &str, sizes: [&str; 2], restarts: bool) -> RuntimeReport {
    let [before, after] = sizes.map(|size| spec(container, &format!("{resource}: {size}")));
    after_resize(&before, &after, "app", restarts)
}

/// From 2Gi to 4Gi, live.
fn grown(container: &str) -> RuntimeReport {
    resized(container, MEMORY, ["2Gi", "4Gi"], false)
}

/// Before, after, and after a restart.
fn heaps(container: &str) -> String {
    let report = grown(container);
    format!("{} {} {}", report.before.heap, report.after.heap, report.after_restart.unwrap().heap)
}

fn cpu(container: &str) -> String {
    resized(container, CPU, ["1", "4"], false).cpu.unwrap()
}

fn env(variables: &[(&str, &str)]) -> String {
    let variable = |(name, value): &(&str, &str)| match value.strip_prefix("from ") {
        Some(source) => format!("{{name: {name}, valueFrom: {{{source}}}}}"),
        None => format!("{{name: {name}, value: {}}}", serde_json::json!(value)),
    };
    format!("env: [{}]", variables.iter().map(variable).collect::<Vec<_>>().join(", "))
}

fn java(flags: &str) -> String {
    format!("command: [java, {flags}, -jar, app.jar]")
}

fn shell(script: &str) -> String {
    format!("command: [/bin/sh, -ec], args: [{}]", serde_json::json!(script))
}

const FROM_LIMIT: &str = "from resourceFieldRef: {resource: limits.memory}";
const FROM_SECRET: &str = "from secretKeyRef: {name: options, key: java}";

#[test]
fn a_literal_heap_stays_even_after_a_restart() {
    assert_eq!(heaps(&java("-Xmx1g")), "1Gi 1Gi 1Gi");
    assert_eq!(heaps(&java("'-XX:MaxHeapSize=1536M', '-XX:MaxRAMPercentage=75'")), "1536Mi 1536Mi 1536Mi");
    assert_eq!(heaps(&java("'-XX:MaxRAM=1g'")), "256Mi 256Mi 256Mi");
    let report = resized(&java("-Xmx1g"), MEMORY, ["2Gi", "4Gi"], true);
    assert_eq!((report.after.off_heap.to_string(), report.after_restart, report.risk), ("3Gi".into(), None, None));
    assert!(report.memory.unwrap().starts_with("The heap stays at 1Gi, even after a restart, because of -Xmx1g."));
}

/// Recorded from OpenJDK 17 with `-XX:MaxRAM`.
#[test]
fn hotspot_sizes_a_relative_heap_as_recorded() {
    for (limit, flag, heap) in [
        ("2Gi", "-ea", "512Mi"),
        ("200Mi", "-ea", "100Mi"),
        ("400Mi", "-ea", "126Mi"),
        ("250Mi", "-ea", "126Mi"),
        ("512Mi", "-ea", "128Mi"),
        ("200Mi", "-XX:MaxRAMPercentage=75", "100Mi"),
        ("256Mi", "-XX:MaxRAMPercentage=75.0", "192Mi"),
        ("400Mi", "-XX:MaxRAMPercentage=10", "126Mi"),
        ("200Mi", "-XX:MinRAMPercentage=80", "126Mi"),
        ("1Gi", "-XX:MaxRAMFraction=2", "512Mi"),
        ("1Gi", "-Xms600m", "600Mi"),
    ] {
        let report = resized(&java(&format!("'{flag}'")), MEMORY, ["8Gi", limit], true);
        assert_eq!(report.after.heap.to_string(), heap, "{limit} {flag}");
    }
}

#[test]
fn a_relative_heap_moves_only_with_a_restart_so_a_live_shrink_can_pass_under_it() {
    let relative = env(&[("JAVA_TOOL_OPTIONS", "-XX:MaxRAMPercentage=75")]);
    assert_eq!(heaps(&relative), "1536Mi 1536Mi 3Gi");
    let live = resized(&relative, MEMORY, ["2Gi", "1Gi"], false);
    assert!(live.risk.unwrap().starts_with("The limit of 1Gi is below the heap of 1536Mi"));
    assert_eq!(resized(&relative, MEMORY, ["2Gi", "1Gi"], true).risk, None);
}

#[test]
fn too_little_beside_the_heap_is_a_risk() {
    let risk = |flags, limit| resized(&java(flags), MEMORY, ["4Gi", limit], false).risk;
    assert!(risk("-Xmx1000m", "1Gi").unwrap().contains("leaves 24Mi"));
    assert!(
        risk("-Xmx1g, '-XX:MaxDirectMemorySize=1g', '-XX:MaxMetaspaceSize=256m'", "2Gi").unwrap().contains("1280Mi")
    );
    assert_eq!(risk("-Xmx768m", "1Gi"), None);
}

#[test]
fn jvm_options_rank_as_the_launcher_ranks_them() {
    let [tool, launcher, last] =
        [("JAVA_TOOL_OPTIONS", "-Xmx100m"), ("JDK_JAVA_OPTIONS", "-Xmx200m"), ("_JAVA_OPTIONS", "-Xmx400m")];
    let heap = |flag, variables: &[_]| grown(&format!("{}, {}", java(flag), env(variables))).before.heap.to_string();
    assert_eq!(heap("'-XX:MaxRAMPercentage=75'", &[tool]), "100Mi");
    assert_eq!(heap("-ea", &[launcher, tool]), "200Mi");
    assert_eq!(heap("-Xmx300m", &[launcher, tool]), "300Mi");
    assert_eq!(heap("-Xmx300m", &[last, launcher, tool]), "400Mi");
    assert_eq!(heap("-ea", &[("JAVA_OPTS", "-Xmx1g")]), "512Mi");
    assert_eq!(heap("$(JAVA_OPTS)", &[("JAVA_OPTS", "-Xmx1g")]), "1Gi");
    assert_eq!(heap("-ea", &[("JAVA_TOOL_OPTIONS", FROM_SECRET)]), "unknown");
    assert_eq!(heap("-Xmx300m", &[("JAVA_TOOL_OPTIONS", FROM_SECRET)]), "300Mi");
    assert_eq!(heap("'-XX:-UseContainerSupport'", &[]), "unknown");
}

#[test]
fn what_follows_the_jar_or_the_class_is_not_the_jvms() {
    assert_eq!(heaps("command: [java, -jar, app.jar, -Xmx1g]"), "512Mi 512Mi 1Gi");
    assert_eq!(heaps("command: [java, -jar, -Xmx1g, app.jar]"), "1Gi 1Gi 1Gi");
    assert_eq!(heaps("command: [java, -cp, lib, -Xmx1g, Main, -Xmx2g]"), "1Gi 1Gi 1Gi");
}

#[test]
fn flags_are_found_in_scripts_and_behind_variables() {
    let variables = env(&[("HEAP", "1g"), ("OPTS", "-ea -Xmx$(HEAP)")]);
    for script in [
        "python3 render.py && exec /opt/bin/java \\\n -Dname='a; b' -Xmx1g -jar app.jar 2>&1 | tee log",
        "echo java -Xmx9g # java -Xmx8g\njava ${OPTS} -jar app.jar",
        "java \"-Xmx$HEAP\" $UNSET -jar app.jar",
        "export JAVA_OPTS=\"$JAVA_OPTS -Xmx1g\"; ./start.sh",
    ] {
        assert_eq!(heaps(&format!("{}, {variables}", shell(script))), "1Gi 1Gi 1Gi", "{script}");
    }
    assert_eq!(heaps(&shell("java -Xmx$(( MEM * 3 / 4 ))m -jar app.jar")), "unknown unknown unknown");
    assert_eq!(heaps(&format!("{}, envFrom: [{{secretRef: {{name: s}}}}]", java("-ea"))), "unknown unknown unknown");
}

#[test]
fn node_takes_its_flag_or_else_the_limit_at_start() {
    let options = env(&[("NODE_OPTIONS", "--max_old_space_size=512")]);
    assert_eq!(heaps(&options), "512Mi 512Mi 512Mi");
    assert_eq!(heaps(&format!("command: [node, --max-old-space-size=1024, app.js], {options}")), "1Gi 1Gi 1Gi");
    assert!(grown("command: [node, app.js]").memory.unwrap().contains("until a restart"));
    assert!(cpu("command: [node, app.js]").ends_with("unknown."));
}

#[test]
fn go_has_only_a_soft_limit_that_is_read_at_start() {
    assert_eq!(heaps(&env(&[("GOMEMLIMIT", "off")])), "none none none");
    assert_eq!(heaps(&env(&[("GOMEMLIMIT", "1800MiB")])), "1800Mi 1800Mi 1800Mi");
    let downward = env(&[("GOMEMLIMIT", FROM_LIMIT)]);
    assert_eq!((heaps(&downward), grown(&downward).risk), ("2Gi 2Gi 4Gi".into(), None));
    assert!(resized(&downward, MEMORY, ["2Gi", "1Gi"], false).risk.is_some());
}

#[test]
fn dotnet_takes_three_quarters_at_start_and_reads_hexadecimal() {
    assert_eq!(heaps("command: [dotnet, app.dll]"), "1536Mi 1536Mi 3Gi");
    assert_eq!(heaps(&env(&[("DOTNET_GCHeapHardLimit", "0x40000000")])), "1Gi 1Gi 1Gi");
    assert_eq!(heaps(&env(&[("DOTNET_GCHeapHardLimitPercent", "32")])), "1Gi 1Gi 2Gi");
    assert_eq!(resized("command: [dotnet, a.dll]", MEMORY, ["24Mi", "1Gi"], false).before.heap.to_string(), "20Mi");
}

#[test]
fn python_can_use_new_memory_at_once() {
    assert_eq!(heaps("command: [python3.12, app.py]"), "none none none");
    assert!(grown("args: [gunicorn, 'app:app']").memory.unwrap().ends_with("at once."));
}

#[test]
fn each_runtime_has_its_own_view_of_a_new_cpu_limit() {
    let workers = env(&[("WEB_CONCURRENCY", "2"), ("GUNICORN_CMD_ARGS", "--workers=3")]);
    for (container, expected) in [
        (java("-ea"), "sees the new CPU count at once, but its collector"),
        (java("'-XX:ActiveProcessorCount=1'"), "stays at 1, even after a restart"),
        (env(&[("GOGC", "50")]), "1.25 or later, GOMAXPROCS follows"),
        (env(&[("GOMAXPROCS", "2")]), "stays at 2, even after a restart"),
        (env(&[("GODEBUG", "http2client=0,containermaxprocs=0")]), "does not follow the limit"),
        (env(&[("GOMAXPROCS", "from resourceFieldRef: {resource: limits.cpu}")]), "at 1 until a restart moves it to 4"),
        ("command: [dotnet, app.dll]".into(), "ProcessorCount stays until a restart"),
        ("command: [gunicorn, app]".into(), "default is 1"),
        (workers.clone(), "worker count stays at 3"),
        (format!("command: [gunicorn, -w, '5', app], {workers}"), "worker count stays at 5"),
    ] {
        assert!(cpu(&container).contains(expected), "{container}: {}", cpu(&container));
    }
}

#[test]
fn a_resource_field_ref_is_stale_until_a_restart() {
    let variables = env(&[
        ("MEM", "from resourceFieldRef: {resource: limits.memory, divisor: 2Mi, containerName: app}"),
        ("CORES", "from resourceFieldRef: {resource: limits.cpu}"),
        ("OTHER", "from resourceFieldRef: {resource: limits.memory, containerName: other}"),
    ]);
    assert_eq!(grown(&variables).stale_variables, ["MEM"]);
    assert!(resized(&variables, MEMORY, ["2Gi", "4Gi"], true).stale_variables.is_empty());
    assert!(resized(&variables, CPU, ["200m", "800m"], false).stale_variables.is_empty());
    let sized = format!("{}, {variables}", java("-Xmx$(MEM)m"));
    assert_eq!(heaps(&sized), "1Gi 1Gi 2Gi");
    let (limited, unlimited) = (spec(&sized, "memory: 1Gi"), spec(&sized, ""));
    assert!(needs_restart_for_memory(&limited, &limited.containers[0]).unwrap().starts_with("MEM is filled"));
    assert_eq!(after_resize(&unlimited, &limited, "app", false).before.heap, Ceiling::Unknown);
}

#[test]
fn the_pods_limit_is_the_ceiling_of_a_container_without_one() {
    let pod = |limit| {
        read(&format!("resources: {{limits: {{memory: {limit}}}}}, containers: [{{name: app, args: [-Xmx1g]}}]"))
    };
    let report = after_resize(&pod("2Gi"), &pod("1Gi"), "app", false);
    assert_eq!((report.after.limit.to_string(), report.after.off_heap.to_string()), ("1Gi".into(), "0".into()));
    assert!(report.risk.is_some());
}

#[test]
fn no_hint_means_unknown_and_keeps_nothing() {
    for container in [
        "image: quay.io/prometheus/node-exporter:1, args: [--path.rootfs=/host]".to_owned(),
        "image: docker.io/calico/node:3".into(),
        "image: csi-driver, args: [node, --endpoint=$(SOCKET)]".into(),
        "image: 'python:3', command: [sleep, infinity]".into(),
        shell("python3 render.py; exec nginx"),
        shell("python3 migrate.py && server --port 80"),
        format!("image: 'ruby:3', command: [bundle, exec, puma], {}", env(&[("WEB_CONCURRENCY", "4")])),
        format!("command: [bundle, exec, puma], {}", env(&[("NODE_OPTIONS", "--max-old-space-size=4096")])),
        env(&[("WEB_CONCURRENCY", "4")]),
        env(&[("PYTHONUNBUFFERED", "1")]),
        env(&[("DOTNET_CLI_TELEMETRY_OPTOUT", "1")]),
        "image: 'apache/hadoop:3', command: [yarn, nodemanager]".into(),
        "command: [/csi/node, --endpoint=unix]".into(),
        "image: language-server, args: [python]".into(),
        env(&[("JAVA_TOOL_OPTIONS", "-javaagent:/otel.jar"), ("NODE_OPTIONS", "--require /otel.js")]),
    ] {
        assert_eq!(spec(&container, "").containers[0].process, None, "{container}");
        let report = grown(&container);
        assert_eq!((report.runtime, report.after.heap, report.hint), (Runtime::Unknown, Ceiling::Unknown, None));
    }
    for (image, runtime) in [
        ("eclipse-temurin:21-jre", Runtime::Jvm),
        ("docker.io/library/node@sha256:00", Runtime::NodeJs),
        ("mcr.microsoft.com/dotnet/aspnet:9.0", Runtime::DotNet),
    ] {
        assert_eq!(grown(&format!("image: '{image}'")).runtime, runtime);
    }
}

#[test]
fn a_doubtful_name_counts_where_more_bears_it_out() {
    for (container, runtime) in [
        ("command: [yarn, 'start:prod']".into(), Runtime::NodeJs),
        ("command: [/nodejs/bin/node, server]".into(), Runtime::NodeJs),
        (shell("python3 app.py 2>&1 | tee log"), Runtime::Python),
        (format!("command: [yarn, nodemanager], {}", env(&[("JAVA_OPTS", "-Xmx1g")])), Runtime::Jvm),
    ] {
        assert_eq!(grown(&container).runtime, runtime, "{container}");
    }
}

#[test]
fn junk_and_huge_values_are_unknown() {
    for value in ["", "512Mi", "1.5g", "-1", "0", "é", "99999999999999999999999g", "9999999999t", "$(", "${"] {
        assert_eq!(heaps(&java(&format!("'-Xmx{value}'"))), "unknown unknown unknown", "{value}");
    }
    for value in ["NaN", "inf", "101", "-5", "1e999"] {
        assert_eq!(heaps(&java(&format!("'-XX:MaxRAMPercentage={value}'"))), "unknown unknown unknown", "{value}");
    }
    let ring = env(&[("A", &"$(B) ".repeat(99)), ("B", &"$(A) ".repeat(99)), ("JAVA_TOOL_OPTIONS", "$(A)")]);
    assert_eq!(heaps(&ring), "unknown unknown unknown");
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_script_or_size_panics(
        script in r#"(java |node |gunicorn -w |-Xm[sx]|-XX:MaxRAM=|-jar |A=|\$\(M\)|\$A|[0-9]{1,20}|[mté$(){}'"`\\#;&\n ]){0,14}"#,
        sizes in prop::array::uniform2("1n|1|1Gi|8Ei|1e300|-1|0"),
        restarts: bool,
    ) {
        let container = format!("{}, {}", shell(&script), env(&[("M", FROM_LIMIT), ("JAVA_OPTS", &script)]));
        let report = resized(&container, MEMORY, [&sizes[0], &sizes[1]], restarts);
        prop_assert_eq!(report.after_restart.is_none(), restarts);
        let spec = spec(&container, &format!("memory: {}", sizes[0]));
        prop_assert!(oversized_heap(&spec, &spec.containers[0]).is_none() || report.before.off_heap.to_string() == "0");
    }
}
