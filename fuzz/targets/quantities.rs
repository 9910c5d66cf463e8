//! Each line is a quantity. They go wherever quantities are added, multiplied or divided, and the first must read back
//! as it is shown.

#![no_main]

use podfit_fuzz::{Podfit, questions};

/// `$0` to `$5` stand for the lines.
const MANIFESTS: &str = include_str!("quantities.yaml");

podfit_fuzz::text_target!(test);

fn test(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let typed: Vec<_> = text.split('\n').collect();
    if let Some(once) = shown(typed[0]) {
        assert_eq!(shown(&once).as_ref(), Some(&once), "typed as {:?}", typed[0]);
    }

    let put = |text: String, (index, typed): (usize, &&str)| text.replace(&format!("${index}"), &quoted(typed));
    let manifests = typed.iter().cycle().take(6).enumerate().fold(MANIFESTS.to_owned(), put);
    let mut podfit = Podfit::with(&manifests);
    if let Some(report) = questions::check(&mut podfit) {
        questions::ask_the_rest(&mut podfit, &report, &manifests);
    }
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// The limit of a pod that is admitted with this one.
fn shown(typed: &str) -> Option<String> {
    let pod = format!("containers: [{{name: app, image: app, resources: {{limits: {{memory: {}}}}}}}]", quoted(typed));
    let row = questions::check(&mut Podfit::with(pod))?.workloads.pop().filter(|row| row.admitted)?;
    row.containers.first()?.limits.get("memory").map(str::to_owned)
}
