mod endpoint_disabled;
mod version_format;

group!("Clusters": endpoint_disabled, version_format);
