//! The names of programs, variables and images that give a runtime away.

use policy_api::Runtime;

use crate::manifest::Node;

pub(super) const RUNTIMES: [Runtime; 5] =
    [Runtime::Jvm, Runtime::NodeJs, Runtime::Go, Runtime::DotNet, Runtime::Python];

/// The JVM ignores these, and launch scripts put them on its command line: a product's own after the general ones.
pub(super) const LAUNCH_SCRIPT_VARIABLES: [&str; 15] = [
    "JAVA_OPTS",
    "JAVA_OPTIONS",
    "JVM_OPTS",
    "JVM_OPTIONS",
    "JVM_ARGS",
    "JVMFLAGS",
    "JAVA_OPTS_KC_HEAP",
    "JAVA_OPTS_APPEND",
    "CATALINA_OPTS",
    "ES_JAVA_OPTS",
    "OPENSEARCH_JAVA_OPTS",
    "LS_JAVA_OPTS",
    "KAFKA_HEAP_OPTS",
    "KAFKA_OPTS",
    "SOLR_JAVA_MEM",
];

/// False for most containers, and allocates nothing.
pub(super) fn may_have_any(container: Node<'_>) -> bool {
    const TRACES: [&str; 14] = [
        "java", "-jar", "-X", "$", "node", "npm", "npx", "yarn", "max-old", "max_old", "dotnet", "python", "gunicorn",
        "GOM",
    ];
    let is_telling = |variable: Node<'_>| {
        variable.text("name").is_some_and(|name| of_variable(name).is_some())
            || variable.at(&["valueFrom", "resourceFieldRef"]).is_some()
    };
    let mut words = container.list("command").chain(container.list("args")).filter_map(Node::as_str);
    container.list("env").any(is_telling)
        || container.text("image").and_then(of_image).is_some()
        || words.any(|word| TRACES.iter().any(|trace| word.contains(trace)))
}

pub(super) fn of_program(name: &str) -> Option<Runtime> {
    match name {
        "java" => Some(Runtime::Jvm),
        "node" | "nodejs" | "npm" | "npx" | "pnpm" | "yarn" => Some(Runtime::NodeJs),
        "dotnet" => Some(Runtime::DotNet),
        "gunicorn" => Some(Runtime::Python),
        _ => (name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') == "python").then_some(Runtime::Python),
    }
}

/// A program that is none of the runtimes, whatever its image and variables suggest.
pub(super) fn is_foreign(name: &str) -> bool {
    const PROGRAMS: [&str; 18] = [
        "ruby",
        "bundle",
        "rails",
        "rake",
        "puma",
        "unicorn",
        "sidekiq",
        "php",
        "php-fpm",
        "perl",
        "nginx",
        "httpd",
        "apache2-foreground",
        "haproxy",
        "envoy",
        "redis-server",
        "bun",
        "deno",
    ];
    PROGRAMS.contains(&name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
}

/// A variable that is often set for a helper script or a build tool. It can contradict a hint, but is none by itself.
pub(super) fn is_weak(variable: &str) -> bool {
    matches!(variable, "PYTHONUNBUFFERED" | "DOTNET_NOLOGO" | "DOTNET_ROOT") || variable.starts_with("DOTNET_CLI_")
}

pub(super) fn of_variable(name: &str) -> Option<Runtime> {
    match name {
        "JAVA_TOOL_OPTIONS" | "JDK_JAVA_OPTIONS" | "_JAVA_OPTIONS" => Some(Runtime::Jvm),
        "NODE_OPTIONS" => Some(Runtime::NodeJs),
        "GOMEMLIMIT" | "GOMAXPROCS" | "GODEBUG" | "GOGC" => Some(Runtime::Go),
        "GUNICORN_CMD_ARGS" | "PYTHONUNBUFFERED" => Some(Runtime::Python),
        _ if LAUNCH_SCRIPT_VARIABLES.contains(&name) => Some(Runtime::Jvm),
        _ => ["DOTNET_", "COMPlus_", "ASPNETCORE_"].iter().any(|it| name.starts_with(it)).then_some(Runtime::DotNet),
    }
}

/// Only the base images themselves: `calico/node` and `node-exporter` are not Node.js.
pub(super) fn of_image(image: &str) -> Option<(Runtime, &str)> {
    let (folder, file) = image.rsplit_once('/').unwrap_or(("library", image));
    let name = file.split([':', '@']).next()?;
    let is_official = folder == "docker.io" || folder.rsplit('/').next() == Some("library");
    let runtime = match name {
        "openjdk" | "eclipse-temurin" | "amazoncorretto" | "sapmachine" => Runtime::Jvm,
        "node" if is_official => Runtime::NodeJs,
        "python" if is_official => Runtime::Python,
        "golang" if is_official => Runtime::Go,
        "aspnet" | "runtime" | "sdk" if folder.ends_with("/dotnet") => Runtime::DotNet,
        _ if !folder.ends_with("/distroless") => return None,
        _ if name.starts_with("java") => Runtime::Jvm,
        _ if name.starts_with("nodejs") => Runtime::NodeJs,
        _ if name.starts_with("python") => Runtime::Python,
        _ => return None,
    };
    Some((runtime, name))
}
