use std::fs;

use crate::args::ModuleArgs;
use crate::status::{Failure, Status};

pub(crate) fn run(ModuleArgs { output }: ModuleArgs) -> Result<Status, Failure> {
    fs::write(&output, podfit::MODULE).map_err(|cause| Failure::Write { name: output.display().to_string(), cause })?;
    Ok(Status::Fine)
}
