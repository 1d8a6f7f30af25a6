//! The findings of a diff.

eksynth_core::codes! {
    /// The update deletes or replaces a cluster.
    ///
    /// Every workload and Kubernetes object in it is lost. CloudFormation replaces a cluster when
    /// its name, role, encryption, IP family, service range, Outpost or either bootstrap setting
    /// changes, even where EKS itself could make the change in place. Undo the edit, or accept
    /// the loss with `--allow-destroy PATH`.
    pub static CLUSTER_LOST = Error "cluster-destroyed";

    /// The update deletes or replaces a VPC or a subnet.
    ///
    /// Everything in it must go too, and what other stacks or Kubernetes put there blocks the
    /// deletion. A range or a zone cannot change in place: add zones with `extraZones`. Undo the
    /// edit, or accept the loss with `--allow-destroy PATH`.
    pub static NETWORK_LOST = Error "network-destroyed";

    /// The update deletes or replaces a KMS key.
    ///
    /// What it encrypted can never be read again. Deploy `DeletionPolicy: Retain` first, or accept
    /// the loss with `--allow-destroy PATH`.
    pub static KEY_LOST = Error "key-destroyed";

    /// The update deletes or replaces a node group.
    ///
    /// Its pods are stopped and its local disks lost. A managed group is replaced when its instance
    /// types, image type, capacity type, subnets, role or name change. To move workloads at your
    /// own pace, add a second group, drain the first and then remove it. Accept the loss with
    /// `--allow-destroy PATH`.
    pub static GROUP_LOST = Error "node-group-destroyed";

    /// The update deletes or replaces the CoreDNS or VPC CNI add-on.
    ///
    /// Without CoreDNS no name resolves, and without a CNI no new pod starts. With
    /// `preserveOnDelete` the pods stay, but nothing updates them and their role may be deleted.
    /// If something else takes over, accept the loss with `--allow-destroy PATH`.
    pub static ADDON_LOST = Error "essential-addon-destroyed";

    /// The update deletes or replaces an IAM OIDC provider.
    ///
    /// Every role that trusts it stops working, also those made outside this stack. Keep it with
    /// `createOidcProvider: true`, or accept the loss with `--allow-destroy PATH`.
    pub static OIDC_PROVIDER_LOST = Error "oidc-provider-destroyed";

    /// A path given to `--allow-destroy` names nothing that the update destroys.
    ///
    /// A path accepts one construct, not those below it. Copy the path from the finding.
    pub static UNMATCHED_PATH = Warning "allow-destroy-unmatched";

    /// A cluster, network, key or node group leaves the stack but stays in the account.
    ///
    /// Its deletion policy retains it. Nothing manages it any more, and it may still cost money.
    pub static LEFT_IN_ACCOUNT = Warning "resource-orphaned";

    /// The update deletes something that running pods rely on.
    ///
    /// Pods of a deleted or replaced Fargate profile are stopped, and return only if another
    /// profile selects them. Without kube-proxy, Services work only if the CNI takes its place.
    /// Without a CSI driver its volumes cannot be mounted. Switching Auto Mode or one of its pools
    /// off ends their nodes. Nodes whose role loses its access entry are cut off from the cluster.
    pub static PODS_DISRUPTED = Warning "pods-disrupted";

    /// A resource is edited, and eksynth cannot tell whether that replaces it.
    ///
    /// No schema for its type is bundled. `eksynth deploy --no-execute` makes a change set, in which
    /// CloudFormation says what it will do.
    pub static UNKNOWN_EFFECT = Warning "replacement-unknown";

    /// A new resource needs a name or place that the old one still holds.
    ///
    /// CloudFormation creates before it deletes, so the update would fail and roll back. That goes
    /// for a replacement with a fixed name, and for a resource whose logical ID changes. Give the
    /// new one another name, keep the old construct ID with `id`, or remove the old one in one
    /// deploy and add the new one in the next. An access entry also collides with the one that EKS
    /// made for the role of a managed group or Fargate profile.
    pub static NAME_COLLISION = Error "replacement-name-collision";

    /// The cluster's subnets move to other zones.
    ///
    /// EKS lets a cluster swap subnets, but never change the set of their zones. Put new zones in
    /// `extraZones`, which only nodes use. This is a warning where the templates do not show the
    /// subnets' zones.
    pub static ZONES_CHANGED = Error "cluster-zones-changed";

    /// The cluster's version moves by more than one minor.
    ///
    /// EKS takes one at a time. Deploy each version in turn, so that nodes and add-ons follow and
    /// workloads can be checked in between.
    pub static SKIPPED_VERSION = Error "upgrade-skips-version";

    /// A cluster or a node group goes back to an earlier version.
    ///
    /// EKS rolls a cluster back by one minor, within seven days of its upgrade. Nodes go first.
    /// Anything else is refused, and going back further is an error.
    pub static DOWNGRADE = Warning "version-downgrade";

    /// During or after the update, nodes would be newer than the control plane, or more than three
    /// minors older.
    ///
    /// The control plane is upgraded first, so the nodes' deployed version counts too. Upgrade
    /// old nodes in a deploy of their own beforehand.
    pub static NODE_SKEW = Error "upgrade-node-skew";

    /// The authentication mode goes backwards.
    ///
    /// EKS moves only from `CONFIG_MAP` to `API_AND_CONFIG_MAP` to `API`. Keep the deployed mode.
    pub static AUTHENTICATION_BACKWARDS = Error "authentication-mode-reversed";

    /// The update asks for a change that AWS refuses on an existing resource.
    ///
    /// A managed group cannot gain, lose or swap its launch template, nor gain or lose a custom
    /// image. A cluster cannot change its VPC or its Auto Mode node role, return to AWS-managed
    /// egress, drop its logging, endpoint or Auto Mode properties, or be deleted while protected.
    /// No logical ID can change its type. CloudFormation tries anyway and rolls back. For a group,
    /// add a new one under another key.
    pub static REFUSED_IN_PLACE = Error "update-refused-in-place";

    /// The update changes or removes an export that another stack imports.
    ///
    /// CloudFormation refuses that, and the exporting stack deploys first. Keep the export, deploy
    /// the importing stacks without the import, and change the export afterwards.
    pub static EXPORT_IN_USE = Error "export-in-use";

    /// A group's nodes are exchanged for new ones.
    ///
    /// Any edit to a launch template does that, a tag included, and so does a new version. EKS
    /// drains a managed group's nodes within their disruption budgets. Nothing drains those of a
    /// self-managed group. Auto Mode's nodes follow the cluster's version by themselves.
    pub static NODES_ROLL = Warning "nodes-roll";

    /// A launch template or the CNI's addressing changes, but running nodes do not follow.
    ///
    /// The group names a fixed version of the template, or is an Auto Scaling group without an
    /// update policy. Custom networking and prefix delegation take full effect only on new nodes.
    pub static NODES_KEEP_SETTINGS = Warning "nodes-keep-old-settings";

    /// The cluster is upgraded and a node group is not.
    ///
    /// It has a custom image, or a version of its own, or none. Nodes may trail the control plane
    /// by three minors. Give it a newer image or version in this deploy or a later one. A Fargate
    /// pod keeps its version until it is restarted.
    pub static NODES_LEFT_BEHIND = Warning "nodes-left-behind";

    /// The cluster is upgraded and its add-ons are not.
    ///
    /// EKS never updates an add-on by itself, even one without a version. Run
    /// `eksynth lock --update`, or set each `addonVersion`.
    pub static ADDONS_LEFT_BEHIND = Warning "addons-left-behind";

    /// A group's image is read from SSM at each deploy.
    ///
    /// Once AWS publishes a newer image, any deploy rolls the nodes, and no diff can show it
    /// beforehand. Pin the image with `eksynth lock` or `amiId`.
    pub static FLOATING_IMAGE = Warning "floating-image-may-roll";

    /// A setting leaves the template, but may stay in force.
    ///
    /// EKS's update calls change only what they are sent, so leaving a property out is no sure way
    /// to reset it. Write the value that you want, such as `false` or `{}`.
    pub static SETTING_KEPT = Warning "removed-setting-stays";

    /// One stage holds changes that EKS may refuse together.
    ///
    /// EKS takes one kind of cluster update at a time, and whether CloudFormation sends them one
    /// by one is unconfirmed. A node group's roll is split from its other edits, unless both
    /// follow from one change. If the update fails, deploy the changes one at a time.
    pub static COMBINED_UPDATES = Warning "updates-combined";

    /// An early stage deploys old text that CloudFormation may have garbled.
    ///
    /// CloudFormation returns `?` for each non-ASCII character of a deployed template. Text that
    /// the new template still has is restored from it; text that has changed cannot be. If the
    /// question marks were other characters, deploy that change by itself first.
    pub static MANGLED_TEXT = Warning "staged-text-uncertain";
}
