//! The ABI between a host and a module, and the guest's side of it.
//!
//! A module imports nothing. It exports its `memory` and four functions over 32-bit integers:
//!
//! | Export | Does |
//! |---|---|
//! | `podfit_abi() -> version` | Gives [`VERSION`] |
//! | `podfit_buffer(length) -> address` | Makes room for the host to write `length` bytes |
//! | `podfit_chunk()` | Takes the buffer as the next bytes of the open source |
//! | `podfit_request() -> address` | Takes the buffer as a JSON [`Request`](crate::Request) |
//!
//! The address that `podfit_request` gives holds a little-endian `u32` length, then that many bytes of a JSON
//! [`Reply`](crate::Reply). They stay valid until the next call.
//!
//! A [plugin](crate::plugin) has the same exports and takes [`Call`](crate::plugin::Call)s. It may also export
//! `podfit_panic() -> address`, which after a trap gives a length and a UTF-8 message in the same way, or 0.

/// The version that `podfit_abi` gives. It changes only when a host of an earlier one could not drive the module.
pub const VERSION: u32 = 1;

/// What a module does with the bytes that it is given.
pub trait Guest: Default {
    /// Takes the next bytes of the open source.
    fn chunk(&mut self, bytes: &[u8]);
    /// Answers a JSON request by appending a JSON reply.
    fn request(&mut self, request: &[u8], reply: &mut Vec<u8>);
}

/// A guest with its two buffers; what [`export!`](crate::export) puts behind the exports.
#[derive(Default)]
pub struct Port<G> {
    guest: G,
    input: Vec<u8>,
    output: Vec<u8>,
}

impl<G: Guest> Port<G> {
    pub fn buffer(&mut self, length: usize) -> &mut [u8] {
        self.input.resize(length, 0);
        &mut self.input
    }

    pub fn chunk(&mut self) {
        self.guest.chunk(&self.input);
    }

    pub fn request(&mut self) -> &[u8] {
        const PREFIX: usize = size_of::<u32>();
        self.output.clear();
        self.output.resize(PREFIX, 0);
        self.guest.request(&self.input, &mut self.output);
        let length = (self.output.len() - PREFIX) as u32;
        self.output[..PREFIX].copy_from_slice(&length.to_le_bytes());
        &self.output
    }
}

/// Exports a [`Guest`] type through the ABI. Use it once, in a `cdylib`.
#[macro_export]
macro_rules! export {
    ($guest:ty) => {
        #[allow(unsafe_code, reason = "the ABI's exports have fixed names")]
        const _: () = {
            ::std::thread_local! {
                static PORT: ::std::cell::RefCell<$crate::abi::Port<$guest>> = ::std::default::Default::default();
            }

            #[unsafe(no_mangle)]
            extern "C" fn podfit_abi() -> u32 {
                $crate::abi::VERSION
            }

            #[unsafe(no_mangle)]
            extern "C" fn podfit_buffer(length: usize) -> *mut u8 {
                PORT.with_borrow_mut(|port| port.buffer(length).as_mut_ptr())
            }

            #[unsafe(no_mangle)]
            extern "C" fn podfit_chunk() {
                PORT.with_borrow_mut(|port| port.chunk());
            }

            #[unsafe(no_mangle)]
            extern "C" fn podfit_request() -> *const u8 {
                PORT.with_borrow_mut(|port| port.request().as_ptr())
            }
        };
    };
}
