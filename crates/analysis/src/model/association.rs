//! Pod Identity associations, whether they are resources or part of an add-on.

use super::types::POD_IDENTITY;
use super::{Addon, ClusterRef};
use crate::eval::{Resource, Stack, Val};

pub(crate) struct Association<'a> {
    /// The association's resource, or the add-on's.
    pub owner: Resource<'a>,
    pub addon: Option<&'a Addon<'a>>,
    pub cluster: ClusterRef<'a>,
    /// The resource's properties, or the item of the add-on's list.
    pub at: Val<'a>,
    pub namespace: Option<&'a str>,
    pub account: Val<'a>,
    pub role_arn: Val<'a>,
}

impl<'a> Association<'a> {
    fn new(owner: Resource<'a>, addon: Option<&'a Addon<'a>>, at: Val<'a>) -> Self {
        Self {
            owner,
            addon,
            cluster: addon.map_or_else(|| ClusterRef::of(owner), |addon| addon.cluster),
            at,
            namespace: addon.map_or_else(|| at.get("Namespace").text(), Addon::namespace),
            account: at.get("ServiceAccount"),
            role_arn: at.get("RoleArn"),
        }
    }
}

impl<'a> Stack<'a> {
    /// The associations that are certain to be created, those of add-ons first.
    pub fn associations(&'a self) -> &'a [Association<'a>] {
        self.model.associations.get_or_init(|| {
            let of_addons = self.addons().flat_map(|addon| {
                let items = addon.resource.get("PodIdentityAssociations").items();
                items.map(move |item| Association::new(addon.resource, Some(addon), item))
            });
            let own =
                self.resources(POD_IDENTITY).map(|it| Association::new(it, None, it.properties()));
            of_addons.chain(own).collect()
        })
    }
}
