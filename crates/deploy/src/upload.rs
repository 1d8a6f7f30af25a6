//! Templates that are too large for a request go through S3.

use std::sync::{Arc, OnceLock};

use aws_config::{Region, SdkConfig};
use aws_sdk_s3::primitives::ByteStream;

use crate::target::Target;
use crate::{Error, Result};

/// The most bytes that CloudFormation takes in a request.
const INLINE_LIMIT: usize = 51_200;

#[derive(Debug)]
pub(crate) struct Upload {
    pub url: String,
    bucket: String,
    key: String,
    region: Option<String>,
}

/// The bucket that a template must go to, if it is too large to be sent inline.
pub(crate) fn bucket_for<'b>(body: &str, bucket: Option<&'b str>) -> Result<Option<&'b str>> {
    match (body.len(), bucket) {
        (..=INLINE_LIMIT, _) => Ok(None),
        (_, Some(bucket)) => Ok(Some(bucket)),
        (size, None) => Err(Error::refused(format!(
            "the template has {size} bytes when minified, and CloudFormation takes at most \
             51,200 inline"
        ))
        .with_help("pass `--bucket NAME` with an S3 bucket that you can write to")),
    }
}

impl Target<'_> {
    pub async fn upload_if_large(
        &self,
        body: &str,
        bucket: Option<&str>,
        name: &str,
    ) -> Result<Option<Upload>> {
        let Some(bucket) = bucket_for(body, bucket)? else { return Ok(None) };
        let key = format!("eksynth/{}/{name}.json", self.artifact.stack_name);
        let elsewhere = OnceLock::new();
        let put = async |region: Option<&String>| {
            // The SDK knows each partition's host names, so its own URL is the one to pass on.
            let url = Arc::new(OnceLock::new());
            let sent = self.aws.call("s3:PutObject", async |aws| {
                let url = Arc::clone(&url);
                let answer = (client(&aws.config, region).put_object())
                    .bucket(bucket)
                    .key(&key)
                    .content_type("application/json")
                    .body(ByteStream::from(body.as_bytes().to_vec()))
                    .customize()
                    .mutate_request(move |request| {
                        url.get_or_init(|| request.uri().split('?').take(1).collect::<String>());
                    })
                    .send()
                    .await;
                let response = answer.as_ref().err().and_then(|error| error.raw_response());
                let home = response.and_then(|r| r.headers().get("x-amz-bucket-region"));
                if let Some(home) = home.filter(|home| *home != self.aws.region()) {
                    elsewhere.get_or_init(|| home.to_owned());
                }
                answer
            });
            sent.await.map(|_| url.get().cloned().unwrap_or_default())
        };
        let url = match put(None).await {
            Err(_) if elsewhere.get().is_some() => put(elsewhere.get()).await,
            url => url,
        };
        let url = url.map_err(|error| match error.help() {
            Some(_) => error,
            None => error.with_help(format!("check that `--bucket {bucket}` names your bucket")),
        })?;
        Ok(Some(Upload { url, bucket: bucket.into(), key, region: elsewhere.get().cloned() }))
    }

    pub async fn remove_upload(&self, upload: Option<&Upload>) {
        let Some(Upload { bucket, key, region, .. }) = upload else { return };
        let deleted = self.aws.call("s3:DeleteObject", async |aws| {
            let client = client(&aws.config, region.as_ref());
            client.delete_object().bucket(bucket).key(key).send().await
        });
        if let Err(error) = deleted.await {
            self.note(format!("s3://{bucket}/{key} is left behind: {}", error.message()));
        }
    }
}

fn client(config: &SdkConfig, region: Option<&String>) -> aws_sdk_s3::Client {
    // A private endpoint seldom has a host name for each bucket.
    let overridden =
        config.endpoint_url().is_some() || std::env::var_os("AWS_ENDPOINT_URL_S3").is_some();
    let region = region.cloned().map(Region::new).or_else(|| config.region().cloned());
    let builder = aws_sdk_s3::config::Builder::from(config).force_path_style(overridden);
    aws_sdk_s3::Client::from_conf(builder.region(region).build())
}
