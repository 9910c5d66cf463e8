//! The table that `kubectl top pods` prints, with or without `--containers` and `-A`.

use std::ops::Range;

use super::{ContainerMetrics, Name, PodMetrics, Quantity};

/// The rows of one pod.
pub(super) struct TopPod {
    pub(super) namespace: Option<Name>,
    pub(super) name: Name,
    pub(super) metrics: PodMetrics,
}

fn is_header(line: &str) -> bool {
    let mut titles = line.split_whitespace();
    (line.starts_with("NAME") || line.starts_with("POD"))
        && titles.any(|title| title == "CPU(cores)")
        && titles.next() == Some("MEMORY(bytes)")
}

/// A copy from a terminal brings the command along.
fn is_command(line: &str) -> bool {
    line.contains(" top po") && !line.contains(": ")
}

/// Where the table starts. It runs to the end of the document.
pub(super) fn find(text: &str) -> Option<usize> {
    let line_start = |offset: usize| text[..offset].rfind('\n').map_or(0, |end| end + 1);
    let start = line_start(memchr::memmem::find(text.as_bytes(), b"CPU(cores)")?);
    let above = line_start(start.saturating_sub(1));
    is_header(text[start..].lines().next()?).then(|| if is_command(&text[above..start]) { above } else { start })
}

/// Fails with the first line that is not a row.
pub(super) fn read(text: &str) -> Result<Vec<TopPod>, Range<usize>> {
    let (mut pods, mut titles, mut end) = (Vec::<TopPod>::new(), Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        let span = end..end + line.trim_end().len();
        end += line.len();
        let cells: Vec<_> = line.split_whitespace().collect();
        if is_header(line) {
            titles = cells;
        } else if !(cells.is_empty() || line.starts_with('#') || is_command(line)) {
            let (namespace, name, usage) = row(&titles, &cells).ok_or(span)?;
            match pods.last_mut().filter(|pod| pod.name == name && pod.namespace == namespace && !usage.name.is_empty())
            {
                Some(pod) => pod.metrics.containers.push(usage),
                None => {
                    let metrics = PodMetrics { timestamp: None, window: 0, containers: vec![usage] };
                    pods.push(TopPod { namespace, name, metrics });
                }
            }
        }
    }
    Ok(pods)
}

fn row(titles: &[&str], cells: &[&str]) -> Option<(Option<Name>, Name, ContainerMetrics)> {
    let cell = |wanted| titles.iter().position(|title| *title == wanted).and_then(|column| cells.get(column).copied());
    let amount = |title| cell(title)?.parse().ok().filter(|amount: &Quantity| !amount.is_negative());
    let (pod, container) = cell("POD").map_or((cell("NAME")?, ""), |pod| (pod, cell("NAME").unwrap_or_default()));
    let usage = ContainerMetrics {
        name: container.into(),
        cpu: Some(amount("CPU(cores)")?),
        memory: Some(amount("MEMORY(bytes)")?),
    };
    (cells.len() == titles.len()).then(|| (cell("NAMESPACE").map(Name::new), pod.into(), usage))
}
