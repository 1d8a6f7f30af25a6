mod custom_image;
mod ebs_optimized;
mod floating_image;
mod forbidden;
mod group_conflict;
mod image;
mod incomplete;
mod launch_configuration;
mod metadata;
mod security_groups;
mod tags;
mod version;
mod volume;
mod volume_key;
mod wrong_disk;

group!("Launch templates":
    group_conflict, custom_image, forbidden, incomplete, launch_configuration, image, security_groups, version, floating_image, metadata, tags, volume,
    volume_key, wrong_disk, ebs_optimized,
);
