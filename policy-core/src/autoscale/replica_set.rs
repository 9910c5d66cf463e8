//! Which pods a ReplicaSet deletes when an autoscaler lowers its count.

/// `ActivePodsWithRanks`. The highest go first: those without a node, then the unready, then those that have the most
/// replicas `beside` them on their node, then those ready for the shortest time, then those that restarted most, then
/// the last to be `made`.
pub(crate) fn deletion_rank(
    has_node: bool,
    ready_since: Option<i64>,
    beside: u32,
    restarts: u32,
    made: u64,
) -> impl Ord {
    (!has_node, ready_since.is_none(), beside, ready_since, restarts, made)
}
