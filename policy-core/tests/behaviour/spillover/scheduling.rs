use super::*;
use crate::support::{check, rules};

const ONE_CPU: &str = "requests: {cpu: 1}";

fn steered(replicas: u32, steering: &str) -> String {
    deployment("web", replicas, ONE_CPU, &format!("{IN_CLASS}, {steering}"))
}

fn apart(key: &str) -> String {
    let term = format!("{{labelSelector: {{matchLabels: {{app: web}}}}, topologyKey: {key}}}");
    format!("affinity: {{podAntiAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: [{term}]}}}}")
}

#[test]
fn existing_nodes_fill_first_and_count_towards_the_quota() {
    let labels = "cloud.google.com/compute-class: main, cloud.google.com/machine-family: n4";
    let text =
        ladder("{machineType: n4-standard-4}, {machineType: n2-standard-4}") + &node("one", labels, 8) + &web(13, "1");
    let report = spill(&(text.clone() + &quota("n4", N4, "cpu: 12")));
    assert_eq!((report.pods_on_existing_nodes, rungs(&report)), (7, vec![(1, 3), (1, 3)]));

    let over = spill(&(text + &quota("n4", N4, "cpu: 4")));
    assert_eq!((over.pods_on_existing_nodes, rungs(&over)), (7, vec![(0, 0), (2, 6)]));
    assert!(over.quotas[0].explanation.contains("nothing is reclaimed"));
}

#[test]
fn daemon_sets_take_their_room_on_every_node_that_they_tolerate() {
    let agent = |steering| {
        deployment("agent", 1, ONE_CPU, steering).replace("Deployment", "DaemonSet").replace("replicas: 1,", "")
    };
    let text = ladder("{machineType: n4-standard-4}") + &web(6, "1");
    assert_eq!(rungs(&spill(&(text.clone() + &agent("tolerations: [{operator: Exists}]")))), [(3, 6)]);
    assert_eq!(rungs(&spill(&(text + &agent("")))), [(2, 6)]);
}

#[test]
fn the_pod_limit_of_a_node_binds_small_pods() {
    let report = spill(&(ladder("{machineType: n4-standard-8, maxPodsPerNode: 16}") + &web(24, "10m")));
    assert_eq!(rungs(&report), [(2, 24)]);
}

#[test]
fn an_arm_rung_is_passed_over_by_pods_that_do_not_tolerate_it() {
    let classes = ladder("{machineType: c4a-standard-4}, {machineType: n4-standard-4}");
    assert_eq!(rungs(&spill(&(classes.clone() + &web(3, "1")))), [(0, 0), (1, 3)]);
    let tolerant = steered(3, "tolerations: [{key: kubernetes.io/arch, operator: Exists}]");
    assert_eq!(rungs(&spill(&(classes + &tolerant))), [(1, 3), (0, 0)]);
}

#[test]
fn required_affinity_steers_and_preferred_does_not() {
    let classes = ladder("{machineType: n4-standard-4}, {machineType: n2-standard-4, nodeLabels: {tier: gold}}");
    let term = "{matchExpressions: [{key: tier, operator: In, values: [gold]}]}";
    let affinity = |rule: String| steered(3, &format!("affinity: {{nodeAffinity: {{{rule}}}}}"));
    let required = affinity(format!("requiredDuringSchedulingIgnoredDuringExecution: {{nodeSelectorTerms: [{term}]}}"));
    let preferred =
        affinity(format!("preferredDuringSchedulingIgnoredDuringExecution: [{{weight: 9, preference: {term}}}]"));
    assert_eq!(rungs(&spill(&(classes.clone() + &required))), [(0, 0), (1, 3)]);
    assert_eq!(rungs(&spill(&(classes + &preferred))), [(1, 3), (0, 0)]);
}

#[test]
fn anti_affinity_takes_a_node_or_a_zone_for_each_pod() {
    let classes = ladder("{machineType: n4-standard-8}");
    assert_eq!(rungs(&spill(&(classes.clone() + &steered(5, &apart("kubernetes.io/hostname"))))), [(5, 5)]);
    let zonal = spill(&(classes + &steered(5, &apart("topology.kubernetes.io/zone"))));
    assert_eq!((rungs(&zonal), zonal.pending_pods), (vec![(3, 3)], 2));
}

#[test]
fn a_spread_over_zones_stalls_once_one_zone_is_capped() {
    let spread = "topologySpreadConstraints: [{maxSkew: 1, minDomains: 3, topologyKey: topology.kubernetes.io/zone, \
                  whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}]";
    let text = ladder("{machineType: n4-standard-4}") + &steered(18, spread);
    assert_eq!(rungs(&spill(&text)), [(6, 18)]);
    let zonal = quota("b", "matchLabels: {topology.kubernetes.io/zone: us-central1-b}", "nodes: 1");
    assert_eq!(spill(&(text + &zonal)).pending_pods, 18 - (4 + 3 + 4));
}

#[test]
fn a_constraint_that_is_not_modelled_is_named() {
    let report = spill(&(ladder("{machineFamily: n4}") + &steered(2, &apart("example.com/rack"))));
    assert!(report.notes.iter().any(|note| note.contains("example.com/rack")), "{:?}", report.notes);
}

#[test]
fn match_label_keys_narrow_a_term_to_pods_like_its_own() {
    let keyed = apart("topology.kubernetes.io/zone").replace("{matchLabels: {app: web}}", "{}, matchLabelKeys: [app]");
    let both = ["web", "api"].map(|name| deployment(name, 3, ONE_CPU, &format!("{IN_CLASS}, {keyed}"))).concat();
    assert_eq!(spill(&(ladder("{machineType: n4-standard-4}") + &both)).pending_pods, 0);
}

#[test]
fn a_daemon_set_that_does_not_fit_leaves_no_room_for_others() {
    let agent = deployment("agent", 1, "requests: {cpu: 3}", "tolerations: [{operator: Exists}]");
    let agent = agent.replace("Deployment", "DaemonSet").replace("replicas: 1,", "");
    let text = ladder("{machineType: n4-standard-2}, {machineType: n4-standard-8}") + &web(1, "1") + &agent;
    assert_eq!(rungs(&spill(&text)), [(0, 0), (1, 1)]);
}

#[test]
fn a_rung_with_no_family_gives_arm_to_pods_that_require_it() {
    let arm = deployment("web", 2, ONE_CPU, &IN_CLASS.replace('}', ", kubernetes.io/arch: arm64}"));
    let machines = machines(&spill(&(ladder("{spot: true}") + &arm)));
    assert!(machines[0].contains(" c4a-"), "{machines:?}");
}

#[test]
fn an_existing_pool_joins_the_first_rung_whose_labels_it_has() {
    let rung = |tier| format!("{{machineFamily: n4, nodeLabels: {{tier: {tier}}}}}");
    let labels = "cloud.google.com/compute-class: main, cloud.google.com/machine-family: n4, tier: burst, \
                  cloud.google.com/gke-nodepool: burst, topology.kubernetes.io/zone: us-central1-a";
    let report = spill(&(ladder(&[rung("cud"), rung("burst")].join(", ")) + &node("one", labels, 4) + &web(1, "1")));
    assert_eq!(report.classes[0].rungs.iter().map(|rung| rung.existing_nodes).collect::<Vec<_>>(), [0, 1]);
}

#[test]
fn a_rung_that_leaves_spot_unset_takes_a_later_rungs_spot_pools() {
    let is_spot = |first: &str| {
        let rungs = format!("{{machineType: n4-standard-4{first}}}, {{machineType: n4-standard-4, spot: true}}");
        spill(&(ladder(&rungs) + &web(3, "1"))).classes[0].rungs[0].machines[0].spot
    };
    assert_eq!((is_spot(""), is_spot(", spot: false")), (true, false));
}

#[test]
fn attached_gpus_come_only_in_the_counts_and_sizes_that_exist() {
    let pending = |rung: &str| spill(&(ladder(rung) + &steered(1, "tolerations: [{operator: Exists}]"))).pending_pods;
    let t4 = |machine: &str, count: u32| {
        format!("{{machineType: {machine}, gpu: {{type: nvidia-tesla-t4, count: {count}}}}}")
    };
    assert_eq!(
        [t4("n1-standard-8", 1), t4("n1-standard-8", 3), t4("n1-standard-64", 1)].map(|it| pending(&it)),
        [0, 1, 1]
    );
}

#[test]
fn an_hpa_raises_the_count_to_its_minimum() {
    let target = "scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}";
    let hpa = object("HorizontalPodAutoscaler", "web", &format!("spec: {{{target}, minReplicas: 6, maxReplicas: 9}}"));
    let report = spill(&(ladder("{machineType: n4-standard-4}") + &web(1, "1") + &hpa));
    assert_eq!(rungs(&report), [(2, 6)]);
    assert!(report.header.assumptions.iter().any(|it| it.contains("from 1 to 6 replicas")));
}

#[test]
fn what_a_quotas_status_reports_is_in_use() {
    let valid = "conditions: [{type: cluster-autoscaler.kubernetes.io/valid, status: 'True'}]";
    let dumped =
        quota("n4, uid: x", N4, "cpu: 12") + &format!("status: {{used: {{resources: {{cpu: 8}}}}, {valid}}}\n");
    let text = ladder("{machineType: n4-standard-4}, {machineType: n2-standard-4}") + &dumped + &web(6, "1");
    assert_eq!(rungs(&spill(&text)), [(1, 3), (1, 3)]);
}

#[test]
fn a_quota_on_a_label_that_gke_may_add_is_named() {
    let cap = quota("cos", "matchLabels: {cloud.google.com/gke-os-distribution: cos}", "cpu: 4");
    let notes = spill(&(ladder("{machineFamily: n4}") + &cap + &web(9, "1"))).notes;
    assert!(notes.iter().any(|note| note.contains("may cover more")), "{notes:?}");
}

fn over_hosts_and_zones() -> String {
    let spread = |key: &str| {
        format!(
            "{{maxSkew: 1, topologyKey: {key}, whenUnsatisfiable: DoNotSchedule, labelSelector: {{matchLabels: {{app: web}}}}}}"
        )
    };
    let both = ["kubernetes.io/hostname", "topology.kubernetes.io/zone"].map(spread).join(", ");
    format!("topologySpreadConstraints: [{both}]")
}

#[test]
fn thousands_of_pods_spread_over_both_hosts_and_zones_stay_within_the_limit_on_work() {
    let pods = steered(9000, &over_hosts_and_zones());
    let rungs = ladder("{machineType: n4-standard-2}, {machineType: n2-standard-8}") + &quota("n4", N4, "cpu: 8");
    let report = spill(&(rungs + &pods));
    // The small nodes hold one pod, so no node may hold more than two. Each zone's last may have a place left.
    let least = 4 + (9000 - 4) / 2;
    assert!(report.pending_pods == 0 && (least..least + 3).contains(&report.totals.new_nodes), "{}", report.summary);
}

#[test]
fn nodes_with_room_that_a_spread_keeps_empty_do_not_use_up_the_limit_on_work() {
    let rungs = ladder("{machineFamily: n4}, {machineFamily: n2}") + &quota("n4", N4, "cpu: 64");
    let report = spill(&(rungs + &steered(20_000, &over_hosts_and_zones())));
    assert_eq!((report.pending_pods, report.workloads[0].on_new_nodes), (0, 20_000));
}

/// One pod, with a container port that has these further fields.
fn listener(name: &str, port: &str, steering: &str) -> String {
    deployment(name, 1, ONE_CPU, &format!("{IN_CLASS}, {steering}"))
        .replace("image: app", &format!("image: app, ports: [{{containerPort: 80, {port}}}]"))
}

#[test]
fn a_host_port_conflicts_on_one_address_or_on_all_of_them() {
    for (one, other, nodes) in [
        ("hostIP: 10.0.0.1", "hostIP: 10.0.0.2", 1),
        ("hostIP: 10.0.0.1", "hostIP: 10.0.0.1", 2),
        ("hostIP: 10.0.0.1", "hostIP: 0.0.0.0", 2),
        ("hostIP: ''", "hostIP: 10.0.0.1", 2),
        ("", "hostIP: 10.0.0.1", 2),
        ("hostIP: '::'", "hostIP: 10.0.0.1", 1),
        ("protocol: UDP", "", 1),
        ("protocol: ''", "protocol: TCP", 2),
    ] {
        for (port, steering) in [("hostPort: 80,", ""), ("", "hostNetwork: true")] {
            let pods =
                [("a", one), ("b", other)].map(|(name, rest)| listener(name, &format!("{port} {rest}"), steering));
            let report = spill(&(ladder("{machineType: n4-standard-4}") + &pods.concat()));
            assert_eq!(rungs(&report), [(nodes, 2)], "{one} beside {other}, {steering}");
        }
    }
}

#[test]
fn a_host_port_that_a_daemon_set_holds_is_given_as_the_reason() {
    let agent = listener("agent", "hostPort: 80", "").replace("Deployment", "DaemonSet").replace("replicas: 1,", "");
    let pool = capacity("zones: [a], nodeGroups: [{name: pool, machineType: n4-standard-4, computeClass: main}]");
    let web = listener("web", "hostPort: 80", "");
    let too_large = web.replace(ONE_CPU, "requests: {cpu: 64}");
    assert_ne!(web, too_large);
    let main = ladder("{nodepools: [pool]}") + &pool + &agent;
    assert!(rules(&check(main.clone() + &too_large)).contains(&"pod-fits-no-rung"));
    for (web, why) in [(web, "a DaemonSet holds one of the pod's host ports"), (too_large, "cpu")] {
        let report = spill(&(main.clone() + &web));
        let event = "Pod didn't trigger scale-up: 1 node(s) didn't have free ports for the requested pod ports";
        assert_eq!(report.workloads[0].event.as_deref(), Some(event));
        assert!(report.workloads[0].why.as_ref().unwrap().contains(why));
    }
}

#[test]
fn an_event_names_a_taint_before_a_label() {
    let group = "{name: pool, machineType: n4-standard-4, taints: [{key: batch, effect: NoSchedule}]}";
    let pods = deployment("web", 1, ONE_CPU, "nodeSelector: {team: red}");
    let report = spill(&(capacity(&format!("zones: [a], nodeGroups: [{group}]")) + &pods));
    let event = "pod didn't trigger scale-up: 1 node(s) had untolerated taint(s)";
    assert_eq!(report.workloads[0].event.as_deref(), Some(event));
}

#[test]
fn keda_raises_the_count_to_its_minimum_unless_it_is_paused_or_idle() {
    let triggered = |trigger: &str, replicas, annotations: &str, idle: &str| {
        let scaled = format!(
            "---\n{{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {{name: web, annotations: {{{annotations}}}}}, \
             spec: {{scaleTargetRef: {{name: web}}, triggers: [{trigger}], \
             minReplicaCount: 6, {idle}}}}}\n"
        );
        spill(&(ladder("{machineType: n4-standard-4}") + &web(replicas, "1") + &scaled)).asked_pods
    };
    assert_eq!(triggered("{type: github-runner, metadata: {owner: acme}}", 1, "", ""), 6);
    let kafka = "{type: kafka, metadata: {lagThreshold: '5'}}";
    let asked = |replicas, annotations: &str, idle: &str| triggered(kafka, replicas, annotations, idle);
    assert_eq!(asked(8, "autoscaling.keda.sh/paused-replicas: '2'", ""), 2);
    // KEDA refuses an idle count that is not below the minimum.
    assert_eq!(asked(8, "autoscaling.keda.sh/paused-replicas: '2'", "idleReplicaCount: 7"), 8);
    assert_eq!([asked(1, "", ""), asked(0, "", ""), asked(8, "", "")], [6, 6, 8]);
    assert_eq!([asked(1, "autoscaling.keda.sh/paused: 'true'", ""), asked(0, "", "idleReplicaCount: 0")], [1, 0]);
}
