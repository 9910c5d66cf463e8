//! Cluster Autoscaler's command line, as far as it bears on which nodes there are.

use policy_api::Unanswerable;

use super::expander::Expander;
use super::live::ScaleDownFlags;
use crate::model::{CPU, MEMORY, Name};
use crate::prose::clipped;

#[derive(Debug)]
pub(crate) struct Flags {
    /// By resource, or by GPU type.
    pub(super) totals: Vec<(Name, i64)>,
    pub(super) max_nodes_total: Option<u32>,
    pub(super) max_nodes_per_scale_up: u32,
    pub(super) expanders: Vec<Expander>,
    /// Absent where the flags are not known.
    pub(super) enforces_quotas: Option<bool>,
    pub(super) scale_down: ScaleDownFlags,
    pub(super) unread: Vec<Name>,
}

impl Flags {
    pub(super) fn read(typed: Option<&[Name]>) -> Result<Self, Unanswerable> {
        let mut flags = Self {
            totals: Vec::new(),
            max_nodes_total: None,
            max_nodes_per_scale_up: 1000,
            expanders: Vec::new(),
            enforces_quotas: typed.map(|_| false),
            scale_down: ScaleDownFlags::default(),
            unread: Vec::new(),
        };
        let mut words = typed.unwrap_or_default().iter().map(|word| word.trim()).peekable();
        while let Some(flag) = words.next() {
            let following =
                || (flag, words.next_if(|next| !next.starts_with('-') && !next.contains('=')).unwrap_or("true"));
            let (name, value) = flag.split_once(['=', ' ']).unwrap_or_else(following);
            flags.set(name.trim_start_matches('-'), value.trim()).map_err(|wanted| {
                Unanswerable::new(format!("the Scenario's autoscaler flag {:?} needs {wanted}", clipped(flag)))
            })?;
        }
        Ok(flags)
    }

    /// Fails with the form that the value should have.
    fn set(&mut self, name: &str, value: &str) -> Result<(), &'static str> {
        let count = || value.parse::<u32>().map(|count| (count > 0).then_some(count)).map_err(|_| "a whole number");
        let most = |range: &str| {
            let (least, most) = range.split_once(':')?;
            most.parse::<u32>().ok().filter(|most| least.parse().is_ok_and(|least: u32| least <= *most)).map(i64::from)
        };
        match name {
            "cores-total" => self.totals.push((CPU.into(), most(value).ok_or("MIN:MAX, such as 0:100")? * 1000)),
            "memory-total" => {
                self.totals.push((MEMORY.into(), most(value).ok_or("MIN:MAX in GiB, such as 0:400")? << 30))
            }
            "gpu-total" => {
                let limit = value.split_once(':').and_then(|(model, range)| Some((model.into(), most(range)?)));
                self.totals.push(limit.ok_or("TYPE:MIN:MAX, such as nvidia-l4:0:8")?);
            }
            "max-nodes-total" => self.max_nodes_total = count()?,
            "max-nodes-per-scaleup" => self.max_nodes_per_scale_up = count()?.unwrap_or(u32::MAX),
            "expander" => {
                let (remote, own): (Vec<_>, Vec<_>) = value.split(',').partition(|name| *name == "grpc");
                self.unread.extend(remote.first().map(|_| "--expander=grpc".into()));
                let expanders: Option<_> = own.into_iter().map(Expander::named).collect();
                self.expanders = expanders.ok_or(Expander::CHOICES)?;
            }
            "capacity-quotas-enabled" => self.enforces_quotas = Some(value.parse().map_err(|_| "true or false")?),
            _ if self.scale_down.set(name, value)? => {}
            _ => self.unread.push(format!("--{name}").into()),
        }
        Ok(())
    }
}
