//! Who can patch `pods/resize`, and the findings about roles.

use policy_api::{CheckReport, Options, Severity};

use crate::support::{Podfit, check, rules};

fn rbac(kind: &str, name: &str, rest: &str) -> String {
    format!("---\n{{apiVersion: rbac.authorization.k8s.io/v1, kind: {kind}, metadata: {{name: {name}}}, {rest}}}\n")
}

fn rule(groups: &str, resources: &str, verbs: &str) -> String {
    format!("{{apiGroups: ['{groups}'], resources: [{resources}], verbs: [{verbs}]}}")
}

fn binding(kind: &str, name: &str, role_kind: &str, role: &str) -> String {
    rbac(kind, name, &format!("roleRef: {{kind: {role_kind}, name: '{role}'}}, subjects: [{{kind: User, name: ada}}]"))
}

fn bound(rules: &str) -> CheckReport {
    check(rbac("Role", "r", &format!("rules: [{rules}]")) + &binding("RoleBinding", "b", "Role", "r"))
}

fn can(groups: &str, resources: &str, verbs: &str) -> bool {
    !bound(&rule(groups, resources, verbs)).resize_access.is_empty()
}

fn roles(report: &CheckReport) -> Vec<&str> {
    report.resize_access.iter().map(|access| access.role.name.as_str()).collect()
}

#[test]
fn r30_patch_on_pods_star_cannot_resize_and_on_star_resize_can() {
    assert!(!can("", "'pods/*'", "patch"));
    assert!(can("", "'*/resize'", "patch"));
}

#[test]
fn group_resource_and_verb_must_match_in_one_rule() {
    assert!(can("", "pods/resize", "patch") && can("*", "'*'", "'*'"));
    assert!(!can("", "pods", "'*'") && !can("*", "'*/*'", "'*'") && !can("apps", "'*'", "'*'"));
    assert!(!can("", "pods/resize", "get, update"));
    let split = [rule("", "pods/resize", "get"), rule("", "pods", "patch")].join(",");
    assert_eq!(bound(&split).resize_access, []);
}

#[test]
fn access_names_the_subject_the_scope_and_the_rule() {
    let named = "{apiGroups: [''], resources: [pods/resize], verbs: [patch], resourceNames: [db-0]}";
    let role = rbac("ClusterRole", "r", &format!("rules: [{}, {named}]", rule("", "secrets", "get")));
    let subjects = "roleRef: {kind: ClusterRole, name: r}, subjects: [{kind: ServiceAccount, name: bot}]";
    let input = role
        + &rbac("RoleBinding", "b, namespace: shop", subjects)
        + &binding("ClusterRoleBinding", "c", "ClusterRole", "r");
    let report = check(&input);
    let [local, global] = report.resize_access.as_slice() else { panic!("{report:?}") };
    assert_eq!((local.subject.namespace.as_str(), local.namespace.as_deref()), ("shop", Some("shop")));
    assert_eq!((local.rule.index, local.rule.resource_names.join(",").as_str()), (1, "db-0"));
    assert_eq!((global.subject.name.as_str(), global.namespace.as_deref()), ("ada", None));

    let elsewhere = Podfit::with(input).check(Options { namespace: Some("lab".into()), ..Options::default() });
    assert_eq!(elsewhere.resize_access, std::slice::from_ref(global));
}

#[test]
fn a_role_counts_only_in_its_own_namespace_and_an_absent_one_is_an_assumption() {
    let role = rbac("Role", "r, namespace: shop", &format!("rules: [{}]", rule("", "pods/resize", "patch")));
    let report = check(role + &binding("RoleBinding", "b, namespace: lab", "Role", "r"));
    assert_eq!(report.resize_access, []);
    assert!(report.header.assumptions.iter().any(|text| text.ends_with("do not grant pods/resize: r.")));
}

#[test]
fn of_the_default_roles_cluster_admin_has_it_and_admin_and_edit_gain_it_only_by_aggregation() {
    let bindings = ["cluster-admin", "admin", "edit", "view"]
        .map(|role| binding("RoleBinding", role, "ClusterRole", role))
        .concat();
    assert_eq!(roles(&check(&bindings)), ["cluster-admin"]);

    let name = "part, labels: {rbac.authorization.k8s.io/aggregate-to-edit: 'true'}";
    let report =
        check(bindings + &rbac("ClusterRole", name, &format!("rules: [{}]", rule("", "pods/resize", "patch"))));
    assert_eq!(roles(&report), ["cluster-admin", "admin", "edit"]);
    assert_eq!(report.resize_access[1].rule.role, "part");
}

#[test]
fn aggregation_is_followed_through_a_cycle_and_replaces_a_roles_own_rules() {
    let grant = format!("rules: [{}]", rule("", "pods/resize", "patch"));
    let whole = |name: &str, tier: &str| {
        let aggregation =
            format!("aggregationRule: {{clusterRoleSelectors: [{{matchLabels: {{tier: {tier}}}}}]}}, {grant}");
        rbac("ClusterRole", name, &aggregation)
    };
    let input = whole("a, labels: {tier: one}", "two")
        + &whole("b, labels: {tier: two}", "one")
        + &binding("ClusterRoleBinding", "c", "ClusterRole", "a");
    assert_eq!(check(&input).resize_access, []);
    assert_eq!(roles(&check(input + &rbac("ClusterRole", "part, labels: {tier: one}", &grant))), ["a"]);
}

#[test]
fn the_items_of_a_role_list_need_no_kind() {
    let items = format!("items: [{{metadata: {{name: r}}, rules: [{}]}}]", rule("", "pods/resize", "patch"));
    assert_eq!(roles(&check(rbac("RoleList", "l", &items) + &binding("RoleBinding", "b", "Role", "r"))), ["r"]);
}

#[test]
fn a_role_of_least_privilege_has_no_finding() {
    let least = [rule("", "pods", "get, list"), rule("", "pods/resize", "patch")].join(",");
    for quiet in [least, rule("", "pods, pods/resize", "get"), rule("", "pods", "'*'"), rule("apps", "'*'", "'*'")] {
        assert_eq!(bound(&quiet).findings, [], "{quiet}");
    }
}

#[test]
fn a_wildcard_is_a_note_and_naming_both_pods_and_resize_is_a_warning() {
    assert_eq!(
        rules(&bound(&[rule("*", "'*'", "'*'"), rule("", "pods", "delete")].join(","))),
        ["rbac-resize-wildcard"]
    );
    let report = bound(&[rule("", "pods/resize", "patch"), rule("", "pods", "get, delete")].join(","));
    assert_eq!(report.findings[0].message, "Role r bundles pods/resize with delete on pods");
}

#[test]
fn a_near_miss_is_a_warning_unless_the_role_grants_it_anyway() {
    for miss in [rule("", "'pods/*'", "patch"), rule("", "pods/resize", "create"), rule("apps", "pods/resize", "patch")]
    {
        let report = bound(&miss);
        assert_eq!((rules(&report), report.findings[0].severity), (vec!["rbac-resize-not-granted"], Severity::Warning));
        assert_eq!(bound(&format!("{miss}, {}", rule("", "pods/resize", "patch"))).findings, []);
    }
    assert_eq!(bound(&rule("", "pods/resize", "update")).findings[0].severity, Severity::Info);
}
