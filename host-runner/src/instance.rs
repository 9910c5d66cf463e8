//! One Wasm instance, driven through the ABI that `policy_api::abi` describes.

use std::io::Read;

use policy_api::{CloseSource, OpenSource, Question, Reply, Request, abi};
use wasmtime::{Memory, Module, ResourceLimiter, Store, Trap, TypedFunc};

use crate::clock::TICK;
use crate::{Error, Limits, huge_pages};

const CHUNK: u64 = 256 << 10;
/// A table lies outside the memory that is capped.
const TABLE_ELEMENTS: usize = 1 << 20;

pub(crate) struct Instance {
    store: Store<Guard>,
    memory: Memory,
    buffer: TypedFunc<u32, u32>,
    chunk: TypedFunc<(), ()>,
    request: TypedFunc<(), u32>,
    #[cfg(feature = "plugins")]
    panic: Option<TypedFunc<(), u32>>,
}

impl Instance {
    pub(crate) fn new(module: &Module, limits: Limits) -> Result<Self, Error> {
        let mut store = Store::new(module.engine(), Guard { limits, stopped: false });
        store.limiter(|guard| guard);
        let instance = guarded(&mut store, |store| wasmtime::Instance::new(store, module, &[]))?;

        let version = instance.get_typed_func::<(), u32>(&mut store, "podfit_abi").map_err(Error::protocol)?;
        let version = guarded(&mut store, |store| version.call(store, ()))?;
        if version != abi::VERSION {
            return Err(Error::Abi(version));
        }
        let memory = instance.get_memory(&mut store, "memory").ok_or_else(|| Error::protocol("it has no memory"))?;
        huge_pages::advise(memory.data_ptr(&store));
        Ok(Self {
            memory,
            buffer: instance.get_typed_func(&mut store, "podfit_buffer").map_err(Error::protocol)?,
            chunk: instance.get_typed_func(&mut store, "podfit_chunk").map_err(Error::protocol)?,
            request: instance.get_typed_func(&mut store, "podfit_request").map_err(Error::protocol)?,
            #[cfg(feature = "plugins")]
            panic: instance.get_typed_func(&mut store, "podfit_panic").ok(),
            store,
        })
    }

    /// Whether a call was cut short, which leaves the module's state half changed.
    pub(crate) fn is_stopped(&self) -> bool {
        self.store.data().stopped
    }

    pub(crate) fn set_limits(&mut self, limits: Limits) {
        self.store.data_mut().limits = limits;
    }

    pub(crate) fn load(&mut self, label: &OpenSource, mut reader: impl Read) -> Result<(), Error> {
        self.ask(label.clone())?;
        let mut bytes = Vec::with_capacity(CHUNK as usize);
        let outcome = loop {
            bytes.clear();
            match reader.by_ref().take(CHUNK).read_to_end(&mut bytes) {
                Ok(0) => break Ok(()),
                Ok(_) => self.write(&bytes)?,
                Err(cause) => break Err(Error::Read { name: label.name.clone(), cause }),
            }
            guarded(&mut self.store, |store| self.chunk.call(store, ()))?;
            // A terminal ends its input once for each Ctrl-D, so reading on would wait for another.
            if bytes.len() < CHUNK as usize {
                break Ok(());
            }
        };
        self.ask(CloseSource {})?;
        outcome
    }

    pub(crate) fn ask<Q: Question>(&mut self, question: Q) -> Result<Q::Answer, Error> {
        let request: Request = question.into();
        let request = serde_json::to_vec(&request).map_err(Error::protocol)?;
        let reply: Reply<Q::Answer> = serde_json::from_slice(self.request(&request)?).map_err(Error::protocol)?;
        Ok(reply.into_result()?)
    }

    /// The reply, where it lies in the module's memory.
    pub(crate) fn request(&mut self, request: &[u8]) -> Result<&[u8], Error> {
        self.write(request)?;
        let address = guarded(&mut self.store, |store| self.request.call(store, ()))?;
        self.framed(address).ok_or_else(|| Error::protocol("its reply lies outside its memory"))
    }

    /// What a plugin says of the trap that stopped it, if anything.
    #[cfg(feature = "plugins")]
    pub(crate) fn last_panic(&mut self) -> Option<String> {
        let panic = self.panic.as_ref()?;
        let address = guarded(&mut self.store, |store| panic.call(store, ())).ok().filter(|address| *address != 0)?;
        self.framed(address).map(|message| String::from_utf8_lossy(message).into_owned())
    }

    fn framed(&self, address: u32) -> Option<&[u8]> {
        let (length, rest) = self.memory.data(&self.store).get(address as usize..)?.split_first_chunk()?;
        rest.get(..u32::from_le_bytes(*length) as usize)
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let limit = self.store.data().limits.memory;
        let length = u32::try_from(bytes.len()).map_err(|_| Error::MemoryCap { limit })?;
        let address = guarded(&mut self.store, |store| self.buffer.call(store, length))?;
        self.memory.write(&mut self.store, address as usize, bytes).map_err(Error::protocol)
    }
}

/// Runs the module's code under a fresh deadline, and names what stopped it.
fn guarded<T>(
    store: &mut Store<Guard>,
    call: impl FnOnce(&mut Store<Guard>) -> wasmtime::Result<T>,
) -> Result<T, Error> {
    let deadline = store.data().limits.deadline;
    // The next tick may be about to fall, so it does not count.
    let ticks = if deadline.is_zero() { 0 } else { deadline.as_nanos().div_ceil(TICK.as_nanos()) + 1 };
    store.set_epoch_deadline(u32::try_from(ticks).unwrap_or(u32::MAX).into());

    call(store).map_err(|error| {
        store.data_mut().stopped = true;
        match error.downcast_ref::<Trap>() {
            Some(Trap::Interrupt) => Error::Deadline { limit: deadline },
            Some(trap) => Error::Trap(trap.to_string()),
            None => error.downcast().unwrap_or_else(Error::start),
        }
    })
}

struct Guard {
    limits: Limits,
    stopped: bool,
}

impl ResourceLimiter for Guard {
    /// Fails where it could decline: the module would abort on a refusal, and that looks like any other trap.
    fn memory_growing(&mut self, _: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        let limit = self.limits.memory;
        if desired > limit { Err(Error::MemoryCap { limit }.into()) } else { Ok(true) }
    }

    fn table_growing(&mut self, _: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        if desired > TABLE_ELEMENTS { Err(Error::MemoryCap { limit: self.limits.memory }.into()) } else { Ok(true) }
    }

    fn tables(&self) -> usize {
        1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_in_the_module_is_a_trap_and_stops_the_instance() {
        let mut instance = Instance::new(&crate::Engine::new().unwrap().module, Limits::default()).unwrap();
        assert!(!instance.is_stopped());
        // No `Vec` can be this long in 32 bits.
        let outcome = guarded(&mut instance.store, |store| instance.buffer.call(store, u32::MAX));
        assert!(matches!(outcome, Err(Error::Trap(_))), "{outcome:?}");
        assert!(instance.is_stopped());
    }
}
