//! CloudFormation's pseudo parameters.

use super::{Expr, Value};
use crate::Text;

macro_rules! pseudo_parameters {
    ($($function:ident: $type:ty = $name:literal;)+) => {$(
        #[doc = concat!("`", $name, "`.")]
        pub fn $function() -> Value<$type> {
            Value::new(Expr::call("Ref", Expr::String(Text::from_static($name))))
        }
    )+};
}

pseudo_parameters! {
    account_id: String = "AWS::AccountId";
    notification_arns: Vec<String> = "AWS::NotificationARNs";
    partition: String = "AWS::Partition";
    region: String = "AWS::Region";
    stack_id: String = "AWS::StackId";
    stack_name: String = "AWS::StackName";
    url_suffix: String = "AWS::URLSuffix";
}

/// `AWS::NoValue`, which removes a property in one branch of [`if_else`](super::intrinsic::if_else).
pub fn no_value<T>() -> Value<T> {
    Value::new(Expr::call("Ref", Expr::String(Text::from_static("AWS::NoValue"))))
}
