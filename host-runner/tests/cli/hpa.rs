use crate::run::{piped, podfit};

const STEP: &str = "hpa -f examples/hpa-step.yaml";

#[test]
fn the_text_opens_with_the_answer_and_shows_the_arithmetic() {
    let text = podfit(&format!("{STEP} hpa/small")).report(0);
    assert!(text.starts_with("hpa/small: Deployment small scales up from 3 to 4 replicas"), "{text}");
    assert!(text.contains("1200m of 1500m requested: 80%") && !text.contains("large"), "{text}");
}

#[test]
fn json_gives_the_count_and_the_conditions() {
    let flag = "--controller-flag --horizontal-pod-autoscaler-downscale-stabilization=0s";
    let report = podfit(&format!("{STEP} large --usage cpu=300m --replicas 8 {flag} -o json")).json();
    assert_eq!(report["autoscalers"][0]["desiredReplicas"], 4);
    assert_eq!(report["autoscalers"][0]["conditions"]["AbleToScale"], "SucceededRescale");
}

#[test]
fn kubectl_top_can_be_piped_in() {
    let table = "NAME CPU(cores) MEMORY(bytes)\nsmall-58d4c7f9b6-9rj6m 700m 1Mi\n";
    let report = piped(&format!("{STEP} small -f - -o json"), table).json();
    assert_eq!(report["autoscalers"][0]["currentMetrics"][0]["reads"], "100%");
}

#[test]
fn a_refused_hpa_exits_with_1() {
    let text = piped("hpa", "{minReplicas: 5, maxReplicas: 2}").report(1);
    assert!(text.contains("must be greater than or equal to `minReplicas`"), "{text}");
}

#[test]
fn bad_arguments_are_named() {
    podfit(&format!("{STEP} smal")).assert_unusable("did you mean small?");
    podfit(&format!("{STEP} --usage cpu=lots")).assert_unusable("cpu=lots");
    podfit(&format!("{STEP} --now noon")).assert_unusable("\"noon\" is not a time");
}
