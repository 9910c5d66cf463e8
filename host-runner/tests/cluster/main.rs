//! `--live`, `snapshot` and `serve` against a real kube-apiserver and etcd on loopback. `make test-cluster` runs it.

#![cfg(unix)]

mod control_plane;
mod examples;
mod live;
mod objects;
mod server;
mod serving;
mod webhook;
