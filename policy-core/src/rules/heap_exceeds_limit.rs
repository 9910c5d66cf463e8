use super::Findings;
use crate::admission::Applied;
use crate::runtime::oversized_heap;

rule! {
    /// A runtime's heap may grow to the container's memory limit, or past it.
    ///
    /// The process needs memory beside its heap, so the kernel kills it before the runtime sees any shortage. The heap
    /// is read from the flags and variables of the JVM, Node.js and .NET. Go's `GOMEMLIMIT` is reported only above the
    /// limit.
    ///
    /// ```yaml
    /// apiVersion: v1
    /// kind: Pod
    /// metadata: {name: orders}
    /// spec:
    ///   containers:
    ///   - name: app
    ///     image: orders:1
    ///     command: [java, -Xmx1g, -jar, orders.jar]
    ///     resources:
    ///       limits: {memory: 1Gi}
    /// ```
    ///
    /// Give the heap about three quarters of the limit, or raise the limit.
    "heap-exceeds-limit", Warning
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    for (row, fate) in applied.rows() {
        let Some((template, pod)) = row.template.as_ref().zip(fate.pod.as_ref()) else { continue };
        for container in pod.spec.all_containers().filter(|_| !pod.is_finished()) {
            let Some(heap) = oversized_heap(&pod.spec, &container) else { continue };
            let Some(typed) = template.pod.spec.container(&container.name) else { continue };
            let path = template.head.kind.template_path(&format!("{}.{}", typed.path(), heap.setting.field));
            findings
                .add(template.head.field(path), format!("In {}, {container} has {}", row.head(), heap.sizes))
                .why(heap.why)
                .fix(heap.fix);
        }
    }
}
