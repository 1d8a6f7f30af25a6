//! The harness must be able to fail.

use std::io::{Read, Write};
use std::net::TcpStream;

use eksynth_tests::{Emulator, Project, validation_errors};

#[test]
#[ignore = "needs the validators; run `cargo xtask test`"]
fn each_validator_refuses_a_bad_template_and_passes_a_good_one() {
    let project = Project::new();
    let queue = |key| {
        format!(
            r#"{{"Resources": {{"Q": {{"Type": "AWS::SQS::Queue", "Properties": {{"{key}": 5}}}}}}}}"#
        )
    };
    let good = project.write("good.json", queue("DelaySeconds"));
    let bad = project.write("bad.json", queue("Dally"));

    let errors = validation_errors(&[good, bad]);
    assert!(errors.iter().all(|error| error.contains("bad.json:1")), "{errors:#?}");
    for validator in ["cfn-lint:", "cloudformation-validate:"] {
        let found = |error: &String| error.starts_with(validator) && error.contains("Dally");
        assert!(errors.iter().any(found), "{validator} {errors:#?}");
    }
}

#[test]
#[ignore = "needs ministack; run `cargo xtask test`"]
fn the_emulator_speaks_cloudformation() {
    let emulator = Emulator::start();
    let address = emulator.endpoint().trim_start_matches("http://");
    let body = "Action=ListStacks&Version=2010-05-15";
    let mut connection = TcpStream::connect(address).unwrap();
    write!(
        connection,
        "POST / HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\nContent-Length: {}\r\n\
         Authorization: AWS4-HMAC-SHA256 Credential=test/20260101/us-east-1/cloudformation/aws4_request\r\n\
         Content-Type: application/x-www-form-urlencoded\r\n\r\n{body}",
        body.len()
    )
    .unwrap();
    let mut response = String::new();
    connection.read_to_string(&mut response).unwrap();
    assert!(response.contains("<ListStacksResult>"), "{response}\n{}", emulator.log());
}

#[test]
#[should_panic(expected = "is not a port on loopback")]
fn a_project_refuses_an_endpoint_that_is_not_on_loopback() {
    let _ = Project::new().endpoint("http://127.0.0.1:80@example.invalid");
}
