//! The flags of the commands that call AWS.

/// Who calls AWS, and where. What is unset follows the SDK's conventions.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct AwsArgs {
    /// The AWS profile to use [default: the stack's, then $AWS_PROFILE]
    #[arg(long, value_name = "NAME", help_heading = "AWS")]
    pub profile: Option<String>,

    /// The region of stacks that name none [default: $AWS_REGION, then the profile's]
    #[arg(long, value_name = "REGION", help_heading = "AWS")]
    pub region: Option<String>,
}
