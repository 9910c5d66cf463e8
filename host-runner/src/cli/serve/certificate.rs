//! The serving certificate. Its files are polled, since the kubelet replaces a mounted Secret by swapping a link.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::{ServerConfig, crypto};

use super::Metrics;
use crate::output;

const POLL: Duration = Duration::from_secs(2);

/// The bytes of the chain and of the key.
type Pair = [Vec<u8>; 2];

pub(crate) struct Certificate {
    paths: [PathBuf; 2],
    first: Pair,
    acceptor: watch::Sender<TlsAcceptor>,
}

impl Certificate {
    pub(crate) fn load(chain: &Path, key: &Path) -> Result<Self, String> {
        let paths = [chain.to_owned(), key.to_owned()];
        let first = read(&paths)?;
        Ok(Self { acceptor: watch::Sender::new(acceptor(&paths, &first)?), paths, first })
    }

    pub(super) fn acceptor(&self) -> TlsAcceptor {
        self.acceptor.borrow().clone()
    }

    /// Never ends. A pair that cannot be used, as when only one file has been replaced yet, leaves the last in force.
    pub(crate) async fn follow(&self, metrics: &Metrics) {
        let mut last = Ok(self.first.clone());
        loop {
            tokio::time::sleep(POLL).await;
            let pair = read(&self.paths);
            if pair == last {
                continue;
            }
            let outcome = pair.clone().and_then(|pair| acceptor(&self.paths, &pair));
            metrics.reloaded(outcome.is_ok());
            match outcome {
                Ok(acceptor) => {
                    self.acceptor.send_replace(acceptor);
                    output::note("the new certificate is in use");
                }
                Err(why) => output::note(&format!("{why}; the earlier certificate stays in use")),
            }
            last = pair;
        }
    }
}

fn read([chain, key]: &[PathBuf; 2]) -> Result<Pair, String> {
    let read = |path: &Path| fs::read(path).map_err(|error| format!("cannot read {}: {error}", path.display()));
    Ok([read(chain)?, read(key)?])
}

fn acceptor(paths: &[PathBuf; 2], [chain, key]: &Pair) -> Result<TlsAcceptor, String> {
    let [chain_path, key_path] = paths.each_ref().map(|path| path.display());
    let chain = CertificateDer::pem_slice_iter(chain).collect::<Result<Vec<_>, _>>().ok().filter(|it| !it.is_empty());
    let chain = chain.ok_or_else(|| format!("{chain_path} holds no certificate in PEM"))?;
    let key = PrivateKeyDer::from_pem_slice(key).map_err(|_| format!("{key_path} holds no private key in PEM"))?;
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but it is what kube is built with")]
    let provider = Arc::new(crypto::ring::default_provider());
    let config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, key))
        .map_err(|error| format!("{chain_path} cannot be used with {key_path}: {error}"))?;
    Ok(Arc::new(config).into())
}
