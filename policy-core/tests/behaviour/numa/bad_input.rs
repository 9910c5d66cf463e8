use super::*;

#[track_caller]
fn assert_refused(text: String, message: &str, choice: &str) {
    let error = ask(&(text + &pod("", "1")), NodeOverrides::default()).unwrap_err();
    assert!(error.message.contains(message), "{error:?}");
    assert!(choice.is_empty() || error.choices.iter().any(|known| known == choice), "{error:?}");
}

#[test]
fn an_impossible_topology_is_named_with_the_valid_choices() {
    for (fields, message, choice) in [
        ("numaNodes: 0", "topology.numaNodes is 0", "1 to 8"),
        ("numaNodes: 9", "numaNodes is 9", "1 to 8"),
        ("threadsPerCore: -1", "threadsPerCore is -1", "1 to 8"),
        ("coresPerNumaNode: 4000", "the number of CPUs is 16000", "1 to 4096"),
        ("sockets: 3, numaNodes: 4", "sockets is 3", "2"),
        ("numbering: zigzag", "numbering cannot be \"zigzag\"", "interleaved"),
        ("numaNode: 2", "topology.numaNode is not a field", "numaNodes"),
        ("numaNodes: two", "numaNodes cannot be read", ""),
        ("memoryPerNumaNode: 0", "must be above zero", ""),
        ("takenCpus: 30-40", "does not have: 32-40", "0-31"),
        ("cells: [{cpus: 0-3}, {cpus: 3-7}]", "cells[1].cpus repeats CPUs of an earlier list: 3", ""),
        ("cells: [{cpus: 3-0}]", "not a list of CPU ids", ""),
        ("cells: [{cpus: 0-99999999999}]", "not a list of CPU ids", ""),
        ("cells: [{memory: 1Gi}]", "not a list of CPU ids", ""),
        ("cells: [{cpus: 0-1}, {cpus: 2-3}], siblings: ['0,2']", "not within one NUMA node", "2-3"),
        ("cells: [{cpus: 0-3}], siblings: ['0,2']", "as many threads", ""),
        ("cells: [{cpus: 0-3}], numaNodes: 1", "cannot be mixed", "cells and siblings"),
        ("siblings: ['0,1']", "needs cells", ""),
    ] {
        assert_refused(topology(fields), message, choice);
    }
    assert_refused(scenario("{capacity: {cpu: 8}, topology: {numaNodes: 3}}"), "8 CPUs do not divide among 3", "4");
}

#[test]
fn an_invalid_kubelet_configuration_is_named_with_the_valid_choices() {
    let options = |options: &str| format!("{STATIC}, cpuManagerPolicyOptions: {{{options}}}");
    let alpha = |more: &str| format!("featureGates: {{CPUManagerPolicyAlphaOptions: true}}, {more}");
    for (fields, message, choice) in [
        ("cpuManagerPolicy: Static".into(), "cpuManagerPolicy cannot be \"Static\"", "static"),
        ("memoryManagerPolicy: static".into(), "memoryManagerPolicy", "Static"),
        ("memoryManagerPolicy: BestEffort".into(), "only Windows", "Static"),
        ("topologyManagerPolicy: single".into(), "topologyManagerPolicy", "single-numa-node"),
        ("topologyManagerScope: node".into(), "topologyManagerScope", "pod"),
        ("cpuManagerPolicy: static".into(), "to be greater than zero", "reservedSystemCPUs"),
        ("cpuManagerPolicy: static, kubeReserved: {cpu: 1e30}".into(), "the node has 32", ""),
        ("memoryManagerPolicy: Static".into(), "not equal to the value \"100Mi\"", ""),
        (STATIC.replace("'0'", "'64'"), "reservedSystemCPUs names CPUs", "0-31"),
        (STATIC.replace("numaNode: 0", "numaNode: 2"), "NUMA node 2", "1"),
        (options("full-cpus-only: 'true'"), "full-cpus-only", "full-pcpus-only"),
        (options("full-pcpus-only: 'yes'"), "\"yes\"", "true"),
        (options("align-by-socket: 'true'"), "CPUManagerPolicyAlphaOptions", ""),
        (alpha(&options("distribute-cpus-across-cores: 'true', full-pcpus-only: 'true'")), "both", "full-pcpus-only"),
        (
            alpha(&options("align-by-socket: 'true'")) + ", topologyManagerPolicy: single-numa-node",
            "rules out",
            "restricted",
        ),
        ("cpuManagerPolicyOptions: {full-pcpus-only: 'true'}".into(), "needs the CPU policy static", ""),
    ] {
        assert_refused(kubelet(&fields), message, choice);
    }
}

#[test]
fn a_bad_flag_is_named_with_the_valid_choices() {
    let text = scenario("{name: a}") + &pod("", "1");
    let flags = NodeOverrides { cpus_per_numa_node: Some(5), threads_per_core: Some(2), ..Default::default() };
    assert_eq!(ask(&text, flags).unwrap_err().choices, ["1", "5"]);
    let error = Podfit::with(text).ask(NumaRequest { node: Some("b".into()), ..request() }).unwrap_err();
    assert_eq!(error.choices, ["a"]);
}

#[test]
fn absurd_sizes_are_rejected_without_overflow() {
    for policy in ["none", "best-effort", "single-numa-node"] {
        assert!(!on_d(policy, "pod", &pod("", "1e30/1e30, 1e30/1e30")).admitted);
    }
}

#[test]
fn more_memory_than_can_be_laid_out_is_refused_wherever_it_is_stated() {
    let flag = |size: &str| {
        ask(&pod("", "1"), NodeOverrides { memory_per_numa_node: Some(size.into()), ..Default::default() })
    };
    assert!(flag("7Ei").unwrap_err().message.starts_with("--memory-per-numa-node is 7Ei"));
    assert!(flag("64Ti").unwrap().admitted);
    assert_refused(topology("memoryPerNumaNode: 65Ti"), "NUMA node 0 is 65Ti", "up to 64Ti a NUMA node");
    assert_refused(scenario("{capacity: {memory: 7Ei}}"), "capacity is 7Ei", "");
}
