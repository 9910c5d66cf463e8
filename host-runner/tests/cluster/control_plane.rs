//! One API server for all the tests, which take turns at it. It has no kubelet and no controller.

use std::fs;
use std::io::{BufRead, BufReader, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::objects::crd;

pub(crate) struct Cluster {
    /// It stops the servers when its standard input closes, however this process ends.
    _script: Child,
    folder: PathBuf,
    url: String,
}

#[derive(Debug)]
pub(crate) struct Run {
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Run {
    pub(crate) fn of(command: &mut Command, stdin: &str) -> Self {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(stdin.as_bytes()).unwrap();
        file.rewind().unwrap();
        let output = command.stdin(file).output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub(crate) fn ok(self) -> Self {
        assert_eq!(self.code, 0, "{self:?}");
        self
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

pub(crate) fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Tries until it gives something. The error is what was seen last.
#[track_caller]
pub(crate) fn eventually<T, E: std::fmt::Debug>(mut attempt: impl FnMut() -> Result<T, E>) -> T {
    let started = Instant::now();
    loop {
        match attempt() {
            Ok(found) => return found,
            Err(last) => assert!(started.elapsed() < Duration::from_secs(120), "still {last:#?}"),
        }
        std::thread::sleep(Duration::from_millis(100));
    }
}

pub(crate) fn cluster() -> MutexGuard<'static, Cluster> {
    static CLUSTER: LazyLock<Mutex<Cluster>> = LazyLock::new(|| Mutex::new(Cluster::start()));
    CLUSTER.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Cluster {
    fn start() -> Self {
        let audit = Path::new(env!("CARGO_TARGET_TMPDIR")).join("audit.log");
        _ = fs::remove_file(&audit);
        let mut script = Command::new(workspace().join("tests/tools/control-plane"))
            .arg("--audit-policy-file")
            .arg(workspace().join("host-runner/tests/cluster/audit-policy.yaml"))
            .arg("--audit-log-path")
            .arg(audit)
            .args(["--", "bash", "-c", r#"echo "$KUBE_URL $KUBE_DIR"; read -r _"#])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut line = String::new();
        BufReader::new(script.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let (url, folder) = line.trim().split_once(' ').expect("no API server; `make test-cluster` gets one");
        let cluster = Self { _script: script, folder: folder.into(), url: url.to_owned() };

        // Rollouts and NodePools are left out, and CapacityQuotas have only their older version.
        let crds = [
            crd("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", "verticalpodautoscalers", "Namespaced"),
            crd("keda.sh/v1alpha1", "ScaledObject", "scaledobjects", "Namespaced"),
            crd("cloud.google.com/v1", "ComputeClass", "computeclasses", "Cluster"),
            crd("autoscaling.x-k8s.io/v1alpha1", "CapacityQuota", "capacityquotas", "Cluster"),
        ];
        cluster.apply("default", &crds.concat()).ok();
        // kubectl fails at once on a CRD that has no conditions yet.
        eventually(|| match cluster.kubectl("wait --for condition=Established --timeout 120s crd --all") {
            run if run.code == 0 => Ok(()),
            run => Err(run),
        });
        cluster
    }

    pub(crate) fn admin(&self) -> PathBuf {
        self.folder.join("kubeconfig")
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// With nothing in its environment that leads anywhere but to this server. Arguments are split at spaces.
    fn command(&self, program: &str, kubeconfig: &Path, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("HOME", &self.folder).env("KUBECONFIG", kubeconfig).current_dir(&self.folder);
        command.args(arguments.split_whitespace());
        command
    }

    pub(crate) fn podfit_command(&self, kubeconfig: &Path, arguments: &str) -> Command {
        self.command(env!("CARGO_BIN_EXE_podfit"), kubeconfig, arguments)
    }

    pub(crate) fn podfit(&self, kubeconfig: &Path, arguments: &str) -> Run {
        Run::of(&mut self.podfit_command(kubeconfig, arguments), "")
    }

    pub(crate) fn kubectl(&self, arguments: &str) -> Run {
        self.kubectl_with(arguments, "")
    }

    pub(crate) fn kubectl_with(&self, arguments: &str, stdin: &str) -> Run {
        Run::of(&mut self.command("kubectl", &self.admin(), arguments), stdin)
    }

    pub(crate) fn apply(&self, namespace: &str, yaml: &str) -> Run {
        self.kubectl_with(&format!("apply -n {namespace} -f -"), yaml)
    }

    /// Makes the namespace, and the objects in it.
    pub(crate) fn fill(&self, namespace: &str, yaml: &str) {
        self.apply(namespace, &format!("apiVersion: v1\nkind: Namespace\nmetadata: {{name: {namespace}}}\n{yaml}"))
            .ok();
    }

    /// As a kubelet or a controller would.
    pub(crate) fn set_status(&self, namespace: &str, object: &str, status: Value) {
        let arguments =
            format!("patch -n {namespace} {object} --subresource status --type merge --patch-file /dev/stdin");
        self.kubectl_with(&arguments, &json!({"status": status}).to_string()).ok();
    }

    /// A kubeconfig for a service account that exists. Its contexts are `home`, the current one, and `default`.
    pub(crate) fn kubeconfig_of(&self, namespace: &str, account: &str) -> PathBuf {
        let token = self.kubectl(&format!("create token {account} -n {namespace}")).ok().stdout;
        let context =
            |name, namespace| json!({"name": name, "context": {"cluster": "c", "user": "u", "namespace": namespace}});
        let config = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "home",
            "clusters": [{"name": "c", "cluster": {"server": self.url, "certificate-authority": self.path("apiserver.crt")}}],
            "users": [{"name": "u", "user": {"token": token.trim()}}],
            "contexts": [context("home", namespace), context("default", "default")],
        });
        let path = self.path(&format!("{namespace}-{account}.kubeconfig"));
        fs::write(&path, config.to_string()).unwrap();
        path
    }

    /// Waits until the authorizer has seen a binding.
    pub(crate) fn await_permission(&self, namespace: &str, account: &str, action: &str) {
        let arguments = format!("auth can-i {action} -n {namespace} --as system:serviceaccount:{namespace}:{account}");
        eventually(|| Some(self.kubectl(&arguments)).filter(|run| run.code == 0).ok_or(&arguments));
    }

    /// The verb and URI of each request that a service account has made.
    pub(crate) fn requests_of(&self, namespace: &str, account: &str) -> Vec<(String, String)> {
        let log = fs::read_to_string(Path::new(env!("CARGO_TARGET_TMPDIR")).join("audit.log")).unwrap();
        let events = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let own =
            events.filter(|event| event["user"]["username"] == format!("system:serviceaccount:{namespace}:{account}"));
        own.map(|event| ["verb", "requestURI"].map(|key| event[key].as_str().unwrap().to_owned()).into()).collect()
    }
}
