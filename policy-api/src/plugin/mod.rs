//! Users' own policies. A plugin is one function, exported with [`export_plugin!`](crate::export_plugin):
//!
//! ```
//! use policy_api::QosClass;
//! use policy_api::plugin::{Field, NoSettings, Remarks, Workload};
//!
//! policy_api::export_plugin!("acme", review);
//!
//! fn review(workload: &Workload, _: &NoSettings, remarks: &mut Remarks) {
//!     if workload.qos_class == QosClass::BestEffort {
//!         remarks.error("best-effort", Field::pod("spec.containers"), format!("{workload} requests nothing"));
//!     }
//! }
//! ```
//!
//! A plugin never parses a manifest. A host asks the policy module to [`Resolve`] the workloads, passes them to the
//! plugin in [`Call`]s, and returns its [`Remark`]s to the module, which finds their lines and reports them among its
//! own findings.

mod guest;
pub mod host;
mod protocol;
mod remark;
mod workload;

pub use guest::NoSettings;
#[doc(hidden)]
pub use guest::{Server, last_panic};
pub use protocol::*;
pub use remark::*;
pub use workload::*;
