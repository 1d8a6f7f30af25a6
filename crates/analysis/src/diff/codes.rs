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

    /// The update deletes or replaces something that stores data.
    ///
    /// That is a database, table, bucket, volume, file system, queue, repository, secret, log group
    /// or the like. A final snapshot does not keep it running, so that is a loss too. To take it
    /// out of the stack unharmed, deploy `DeletionPolicy: Retain` first. Otherwise undo the edit,
    /// or accept the loss with `--allow-destroy PATH`.
    pub static DATA_LOST = Error "data-destroyed";

    /// The update releases an Elastic IP, or a range that AWS allotted.
    ///
    /// Undoing the edit gets other addresses, while partners' allow-lists and DNS records still
    /// name the old ones. Each NAT gateway has one, so fewer `natGateways` release some. Undo the
    /// edit, or accept the loss with `--allow-destroy PATH`.
    pub static ADDRESS_LOST = Error "address-released";

    /// The update deletes or replaces a resource that is not known to hold nothing.
    ///
    /// Roles, policies, routes, security groups and the like can be made again from the template.
    /// Any other type, custom ones included, may hold data, an address or an identity. Undo the
    /// edit, or accept the loss with `--allow-destroy PATH`.
    pub static RESOURCE_LOST = Error "resource-destroyed";

    /// A path given to `--allow-destroy` could mean more than one construct.
    ///
    /// A path accepts the loss of one construct in one stack. Start it with the stack's name, and
    /// give one for each loss that you accept.
    pub static AMBIGUOUS_PATH = Error "allow-destroy-ambiguous";

    /// A path given to `--allow-destroy` names nothing that the update destroys.
    ///
    /// A path accepts one construct, not those below it. Copy the path from the finding.
    pub static UNMATCHED_PATH = Warning "allow-destroy-unmatched";

    /// A resource that holds something leaves the stack but stays in the account.
    ///
    /// Its deletion or replacement policy retains it. Nothing manages it any more, and it may still cost money.
    pub static LEFT_IN_ACCOUNT = Warning "resource-orphaned";

    /// New sizes end some of a group's nodes.
    ///
    /// A scale-down heeds no disruption budget. It is an error if more than half of the nodes go,
    /// and at least three; otherwise a warning. Online, the group's live size counts. Offline, an
    /// autoscaled group is taken to be at its maximum. Leave `desiredSize` out if an autoscaler
    /// sizes the group.
    pub static NODES_ENDED = Error "nodes-ended";

    /// The update takes away compute that pods may be running on.
    ///
    /// That is Karpenter's permissions, Auto Mode or one of its pools, a Fargate profile whose pods
    /// no other selects, the range or route of hybrid nodes, or the access entry of a node role,
    /// without which those nodes are cut off. Move the workloads first.
    pub static COMPUTE_REMOVED = Error "compute-removed";

    /// The update deletes an add-on that pods or nodes still work through.
    ///
    /// Without kube-proxy, Services work only if the CNI takes its place. Without a CSI driver its
    /// volumes cannot be mounted. Without the Pod Identity agent no association gives credentials,
    /// and without the monitoring agent node repair sees less.
    pub static AGENT_REMOVED = Error "agent-removed";

    /// The nodes of a self-managed group are exchanged, and nothing drains them.
    ///
    /// Auto Scaling ends each instance with its pods on it. Drain them yourself, or first deploy a
    /// termination handler with a lifecycle hook on the group.
    pub static NODES_NOT_DRAINED = Error "nodes-not-drained";

    /// A private or restricted API endpoint opens to the whole internet.
    ///
    /// That is EKS's default, so it is what comes of deleting `publicAccessCidrs` or
    /// `endpointPublicAccess: false`.
    pub static ENDPOINT_OPENED = Error "endpoint-opened";

    /// A private API endpoint loses the last way in that is not the cluster's own.
    ///
    /// People and pipelines then cannot reach the API. This is a warning where the same update
    /// turns the public endpoint off.
    pub static ENDPOINT_CLOSED = Error "endpoint-closed";

    /// The cluster's OIDC identity provider is deleted or replaced.
    ///
    /// Its users cannot sign in. A new one is made only after the old one is gone, which can take
    /// many minutes.
    pub static SIGN_IN_ENDED = Error "identity-provider-removed";

    /// A managed group gets a `NoExecute` taint.
    ///
    /// EKS puts it on the running nodes, and Kubernetes evicts each pod that does not tolerate it
    /// at once. Deploy the taint as `NoSchedule` first, and drain the nodes.
    pub static PODS_EVICTED = Error "pods-evicted";

    /// A resource stays, but the edit throws away some of what it holds.
    ///
    /// A bucket or repository starts to expire its contents sooner, a table loses a replica or its
    /// point-in-time recovery, or a generated secret gets a new value.
    pub static DATA_DISCARDED = Error "data-discarded";

    /// A managed group goes back to an older release of its image.
    ///
    /// EKS refuses that. It is what comes of reverting `eksynth.lock` after a bad image: add a new
    /// group with the old release instead, and remove this one.
    pub static OLDER_IMAGE = Error "image-downgrade";

    /// The cluster loses its last administrator.
    ///
    /// Owning the account gives no rights inside Kubernetes, so nobody could mend anything there
    /// until another deploy. Add the new administrator before or with the removal of the old.
    pub static LAST_ADMINISTRATOR = Error "last-administrator-removed";

    /// The authentication mode switches to `API`.
    ///
    /// The `aws-auth` ConfigMap stops counting, for good. Give each role and user that it maps an
    /// access entry first. `API` is the default, so deleting `authenticationMode` switches too.
    pub static AWS_AUTH_DISABLED = Error "aws-auth-disabled";

    /// The cluster stops writing audit logs.
    ///
    /// What happens until they are switched on again is never recorded.
    pub static AUDIT_ENDED = Error "audit-logs-ended";

    /// Logs, backups, messages or records are kept for less time.
    ///
    /// AWS deletes the older ones, and a longer retention does not bring them back. A cluster
    /// keeps its logs for ever until it gets `logRetentionDays`.
    pub static RETENTION_SHORTENED = Error "retention-shortened";

    /// The update deletes something that pods may notice.
    ///
    /// The pods of a Fargate profile restart when another takes over. An agent that nothing in the
    /// stack uses may still serve what other tools have set up.
    pub static PODS_DISRUPTED = Warning "pods-disrupted";

    /// A resource is edited, and eksynth cannot tell whether that replaces it.
    ///
    /// A custom resource's own code, or a nested stack's template, decides only as the update runs,
    /// so nothing could stop a loss: that is an error. For any other type that no schema describes
    /// it is a warning, since `deploy` stops if the change set shows a replacement.
    pub static UNKNOWN_EFFECT = Error "replacement-unknown";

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

    /// The version of the cluster or of the VPC CNI moves by more than one minor.
    ///
    /// EKS takes one at a time. Deploy each version in turn, so that nodes and add-ons follow and
    /// workloads can be checked in between.
    pub static SKIPPED_VERSION = Error "upgrade-skips-version";

    /// A cluster, a node group or an add-on goes back to an earlier version.
    ///
    /// EKS rolls a cluster back by one minor, within seven days of its upgrade. Nodes go first.
    /// Anything else is refused. An old checkout asks for the same thing by mistake, so for a
    /// cluster this is an error, and for the others a warning.
    pub static DOWNGRADE = Error "version-downgrade";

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
    /// egress, drop its logging or endpoint properties, or be deleted while protected.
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
    /// drains a managed group's nodes within their disruption budgets. A self-managed group needs a
    /// termination handler for that. Auto Mode's nodes follow the cluster's version by themselves.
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
    /// Once AWS publishes a newer image, any update of the stack rolls the nodes, and no diff can
    /// show it beforehand. Pin the image with `eksynth lock` or `amiId`. This is a warning for a
    /// managed group, whose nodes EKS drains, and while the stack has no changes.
    pub static FLOATING_IMAGE = Error "floating-image-may-roll";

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

    /// The update uninstalls a Helm release.
    ///
    /// Helm deletes every object of the release, with any volume claims, load balancers and CRDs
    /// among them. A release cannot move: another name or namespace makes a new one. Put it back,
    /// or accept the loss with `--allow-destroy PATH`.
    pub static RELEASE_LOST = Error "release-uninstalled";

    /// The update deletes a Kubernetes object that holds something.
    ///
    /// That is a namespace, a CRD, a volume or its claim, a node pool, a load balancer, or an object
    /// of a custom kind, which may stand for a database. It may leave a manifest, be replaced for a
    /// field that cannot change, or no longer be rendered by its chart. Undo the edit, or accept
    /// the loss with `--allow-destroy PATH`, the path of its manifest or release.
    pub static OBJECT_LOST = Error "kubernetes-object-destroyed";

    /// A release or an object of this name is in the cluster already, and this stack did not make it.
    ///
    /// A deploy would overwrite it, and delete it once it leaves the config. Give yours another
    /// name. To adopt it, as for a controller that was installed by hand, allow this code for one
    /// deploy.
    pub static TAKEOVER = Error "kubernetes-takeover";

    /// The cluster refuses an object in a dry run.
    ///
    /// It has a field or a value that its kind does not take, or the cluster has no such kind or
    /// namespace. Correct it. If the same deploy upgrades the cluster to a version that takes it,
    /// allow this code.
    pub static OBJECT_REFUSED = Error "kubernetes-object-refused";

    /// No access entry admits the caller, who is to install releases or objects.
    ///
    /// Creating a cluster gives no rights inside it, so the deploy would fail after the cluster is
    /// built. Add the caller to `admins`, name an admin in `assumeRoleArn`, or pass
    /// `--no-kubernetes`. If something else admits the caller in time, allow this code.
    pub static DEPLOYER_NOT_ADMITTED = Error "deployer-not-admitted";
}
