use podfit::api::{NodeOverrides, NumaRequest, Purpose};

use crate::args::NumaArgs;
use crate::render::text;
use crate::status::{Failure, Status};
use crate::{inputs, output, target};

pub(crate) fn run(args: NumaArgs) -> Result<Status, Failure> {
    let request = NumaRequest {
        options: args.common.options(),
        target: target::parse(args.target.as_deref(), args.name.as_deref(), &args.common)?,
        node: args.node,
        overrides: NodeOverrides {
            scope: args.scope,
            topology_policy: args.topology_policy,
            cpu_policy: args.cpu_policy,
            cpu_policy_options: args
                .cpu_policy_options
                .map(|names| names.into_iter().filter(|name| !name.is_empty()).collect()),
            memory_policy: args.memory_policy,
            reserved_cpus: args.reserved_cpus,
            numa_nodes: args.numa_nodes,
            cpus_per_numa_node: args.cpus_per_numa_node,
            threads_per_core: args.threads_per_core,
            memory_per_numa_node: args.memory_per_numa_node,
        },
    };
    let report = inputs::load(&args.common.files, &args.common, Purpose::Resize)?.ask(request)?;
    output::report(args.common.output, &report, |page| text::numa::render(page, &report))?;
    Ok(if report.admitted { Status::Fine } else { Status::Trouble })
}
