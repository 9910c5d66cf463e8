use policy_api::{CheckReport, DiffReport, Header, HpaReport, NumaReport, ResizeReport, RulesReport, SimulateReport};

/// An answer that opens with a [`Header`]; what [`Session::ask`](crate::Session::ask) gives.
pub trait Report {
    fn header_mut(&mut self) -> &mut Header;
}

macro_rules! reports {
    ($($report:ty),*) => {
        $(impl Report for $report {
            fn header_mut(&mut self) -> &mut Header {
                &mut self.header
            }
        })*
    };
}

reports!(
    policy_api::VpaReport,
    CheckReport,
    DiffReport,
    HpaReport,
    NumaReport,
    ResizeReport,
    RulesReport,
    SimulateReport,
    policy_api::SpilloverReport
);
