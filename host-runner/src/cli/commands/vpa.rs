use podfit::api::{Purpose, VpaRequest};
use podfit::{Engine, Limits};

use crate::args::VpaArgs;
use crate::render::text;
use crate::status::{Failure, Status};
use crate::{inputs, output};

pub(crate) fn run(args: VpaArgs) -> Result<Status, Failure> {
    let paths = [args.common.files.as_slice(), &args.paths].concat();
    if args.usage.iter().chain(&paths).filter(|path| inputs::is_stdin(path)).count() > 1 {
        return Err(Failure::Usage("standard input can be read only once; name a file for the other"));
    }
    let usage = args.usage.iter().map(|path| inputs::trace(path)).collect::<Result<_, _>>()?;
    // Manifests are optional here, so standard input is read only when it is named.
    let mut session = if paths.is_empty() && !args.common.is_live() {
        Engine::new()?.session(Limits::default())
    } else {
        inputs::load(&paths, &args.common, Purpose::Autoscale)?
    };
    let report = session.ask(VpaRequest { options: args.common.options(), usage })?;
    output::report(args.common.output, &report, |page| text::vpa::render(page, &report, args.explain))?;
    Ok(Status::Fine)
}
