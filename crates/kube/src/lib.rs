//! Work inside a cluster: objects, Helm releases, and the kubeconfig that leads there.
//!
//! # Deploying
//!
//! An [`Api`] is a cluster's API server. A [`Tenant`] is one owner in it, with the list of what that
//! owner [`Wanted`]. [`Tenant::preview`] only reads, and returns the changes. [`Tenant::apply`]
//! examines each thing again just before it writes, and does nothing drastic that its [`Consent`]
//! lacks. Objects go by server-side apply, and releases through the user's [`Helm`]. What was made
//! is listed in a ConfigMap before it is made, and bears its owner's mark; only what is both listed
//! and marked is ever removed. [`Residents`] are what must leave before a cluster is deleted.
//!
//! The crate prints nothing: a [`Listener`] hears of progress. Its futures need a Tokio runtime.
//!
//! # Kubeconfigs
//!
//! A [`Cluster`] says where an API server is, and an [`Access`] who talks to it. Together they make
//! an [`Entry`]: the cluster, user and context of a kubeconfig. A [`Kubeconfig`] is the text of such
//! a file. It takes entries by editing only their own lines, and refuses with an [`Error`] to
//! overwrite a login or a context that somebody set up by hand. [`merge_into_file`] does the same
//! to a file, under kubectl's lock. [`to_manifest`] writes objects as `kubectl apply` reads them.
//!
//! ```
//! use eksynth_kube::{Access, Cluster, Entry, Kubeconfig};
//!
//! let cluster = Cluster {
//!     arn: "arn:aws:eks:us-west-2:111122223333:cluster/demo".into(),
//!     endpoint: "https://demo.example.com".into(),
//!     certificate_authority: Some("Q0E=".into()),
//!     local_id: None,
//! };
//! let access = Access { alias: Some("demo".into()), ..Access::default() };
//! let mut kubeconfig = Kubeconfig::read(b"# Mine.\nkind: Config\n")?;
//! kubeconfig.merge(&[Entry::new(&cluster, &access)?])?;
//!
//! let text = kubeconfig.to_text();
//! assert!(text.starts_with("# Mine.\n") && text.contains("current-context: demo"));
//! # Ok::<(), eksynth_kube::Error>(())
//! ```
//!
//! Everything arrives as plain values: this crate knows no stack, template or construct.

#![warn(missing_docs)]

mod api;
mod clear;
mod cluster_error;
mod error;
mod helm;
mod kubeconfig;
mod listener;
mod manifest;
mod tenant;
mod wanted;

pub use api::{Api, TokenCommand};
pub use clear::Residents;
pub use cluster_error::{ClusterError, ClusterErrorKind};
pub use error::{Error, Result};
pub use helm::{Helm, definitions_in_archive};
pub use kubeconfig::{
    Access, Cluster, Entry, Kubeconfig, TokenProgram, default_path, merge_into_file,
};
pub use listener::Listener;
pub use manifest::to_manifest;
pub use tenant::{Consent, Neighbour, Tenant};
pub use wanted::{Wanted, compare, refuse_rivals};

/// The SHA-256 of some bytes, in hexadecimal.
fn sha256(bytes: impl AsRef<[u8]>) -> String {
    use sha2::{Digest, Sha256};
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
