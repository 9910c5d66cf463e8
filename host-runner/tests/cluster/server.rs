//! `podfit serve` as the shipped manifests run it: under their service account, and with their webhook's rules.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use k8s_openapi::ByteString;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio_rustls::rustls::pki_types::CertificateDer;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned, crypto};

use crate::control_plane::{Cluster, eventually, workspace};
use crate::objects::{TIGHT_JVM, deployment};

const REGISTRATION: &str = "ValidatingWebhookConfiguration";

pub(crate) type Tls = StreamOwned<ClientConnection, TcpStream>;

pub(crate) struct Server<'a> {
    cluster: &'a Cluster,
    pub(crate) process: Child,
    reviews: String,
    status: String,
    /// In PEM.
    pub(crate) certificate: String,
}

pub(crate) fn manifests() -> Vec<Value> {
    let text = fs::read_to_string(workspace().join("deploy/webhook.yaml")).unwrap();
    serde_yaml::Deserializer::from_str(&text).map(|document| Value::deserialize(document).unwrap()).collect()
}

/// All but the webhook's registration, which would send the API server to a Service that nothing here backs.
pub(crate) fn install(cluster: &Cluster) -> PathBuf {
    let items: Vec<_> = manifests().into_iter().filter(|object| object["kind"] != REGISTRATION).collect();
    let applied =
        cluster.kubectl_with("apply -f -", &json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string());
    assert_eq!(applied.ok().stderr, "");
    cluster.await_permission("podfit", "podfit", "watch pods");
    cluster.kubeconfig_of("podfit", "podfit")
}

/// Writes a new pair, and gives the certificate.
pub(crate) fn new_certificate(cluster: &Cluster) -> String {
    let pair = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    fs::write(cluster.path("tls.key"), pair.signing_key.serialize_pem()).unwrap();
    fs::write(cluster.path("tls.crt"), pair.cert.pem()).unwrap();
    pair.cert.pem()
}

impl<'a> Server<'a> {
    /// Returns once it is ready. `config` is more of the config file.
    pub(crate) fn start(cluster: &'a Cluster, config: &str, flags: &str) -> Self {
        let (kubeconfig, certificate) = (install(cluster), new_certificate(cluster));
        fs::write(cluster.path("config.yaml"), format!("apiVersion: podfit/v1\nkind: Config\n{config}")).unwrap();
        let files = "--config config.yaml --tls-cert tls.crt --tls-key tls.key";
        let arguments = format!("serve {files} --listen 127.0.0.1:0 --status-listen 127.0.0.1:0 {flags}");
        let mut command = cluster.podfit_command(&kubeconfig, &arguments);
        command.stdin(Stdio::null()).stderr(File::create(cluster.path("serve.log")).unwrap());
        let (reviews, status) = Default::default();
        let mut server = Self { cluster, process: command.spawn().unwrap(), reviews, status, certificate };

        let log = server.await_log("note: ready\n");
        let address = |lead| log.split_once(lead).unwrap().1.split(['/', '\n']).next().unwrap().to_owned();
        (server.reviews, server.status) = (address("reviews on https://"), address("metrics on http://"));
        server
    }

    #[track_caller]
    pub(crate) fn await_log(&mut self, text: &str) -> String {
        eventually(|| {
            let has_ended = self.process.try_wait().unwrap().is_some();
            let log = fs::read_to_string(self.cluster.path("serve.log")).unwrap();
            assert!(!has_ended || log.contains(text), "{log}");
            if log.contains(text) { Ok(log) } else { Err(log) }
        })
    }

    /// Returns once the API server calls it.
    pub(crate) fn register(&self) {
        let mut registration = manifests().into_iter().find(|object| object["kind"] == REGISTRATION).unwrap();
        let webhook = &mut registration["webhooks"][0];
        let url = format!("https://{}/validate", self.reviews);
        webhook["clientConfig"] = json!({"url": url, "caBundle": ByteString(self.certificate.clone().into())});
        // A loaded machine must not make it fail open.
        webhook["timeoutSeconds"] = 30.into();
        self.cluster.apply("default", &registration.to_string()).ok();
        eventually(|| {
            let run = self.cluster.kubectl_with("create --dry-run=server -f -", &deployment("probe", TIGHT_JVM));
            if self.get("/metrics").1.contains("podfit_reviews_total{") { Ok(()) } else { Err(run) }
        });
    }

    pub(crate) fn terminate(&self) {
        let kill = format!("kill -TERM {}", self.process.id());
        assert!(Command::new("bash").args(["-c", &kill]).status().unwrap().success());
    }

    pub(crate) fn get(&self, path: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(&self.status).unwrap();
        write!(stream, "GET {path} HTTP/1.1\r\nHost: podfit\r\n\r\n").unwrap();
        response(&mut stream)
    }

    #[track_caller]
    pub(crate) fn await_metrics(&self, is_wanted: impl Fn(&str) -> bool) -> String {
        eventually(|| {
            let (_, text) = self.get("/metrics");
            if is_wanted(&text) { Ok(text) } else { Err(text) }
        })
    }

    /// Trusts that certificate alone.
    pub(crate) fn connect(&self, certificate: &str) -> io::Result<Tls> {
        let mut roots = RootCertStore::empty();
        roots.add(CertificateDer::from_pem_slice(certificate.as_bytes()).unwrap()).unwrap();
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but it is what kube is built with")]
        let provider = Arc::new(crypto::ring::default_provider());
        let config = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
        let config = config.with_root_certificates(roots).with_no_client_auth();
        let mut connection = ClientConnection::new(Arc::new(config), "127.0.0.1".try_into().unwrap()).unwrap();
        let mut socket = TcpStream::connect(&self.reviews)?;
        connection.complete_io(&mut socket)?;
        Ok(StreamOwned::new(connection, socket))
    }

    /// Sends the headers of a review. The status is 100 if the server has begun to read the body.
    pub(crate) fn begin(&self, length: usize) -> (u16, Tls) {
        let mut stream = self.connect(&self.certificate).unwrap();
        let headers = format!("Host: podfit\r\nExpect: 100-continue\r\nContent-Length: {length}");
        write!(stream, "POST /validate HTTP/1.1\r\n{headers}\r\n\r\n").unwrap();
        (response(&mut stream).0, stream)
    }

    pub(crate) fn post(&self, body: &[u8]) -> (u16, String) {
        let (status, mut stream) = self.begin(body.len());
        if status == 100 { finish(&mut stream, body) } else { (status, String::new()) }
    }
}

pub(crate) fn finish(stream: &mut Tls, body: &[u8]) -> (u16, String) {
    stream.write_all(body).unwrap();
    response(stream)
}

pub(crate) fn response(stream: &mut impl Read) -> (u16, String) {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        let mut byte = [0];
        stream.read_exact(&mut byte).unwrap();
        head.push(byte[0].into());
    }
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
    let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
    stream.read_exact(&mut body).unwrap();
    (head[9..12].parse().unwrap(), String::from_utf8(body).unwrap())
}

impl Drop for Server<'_> {
    fn drop(&mut self) {
        self.cluster.kubectl("delete validatingwebhookconfiguration podfit --ignore-not-found");
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
