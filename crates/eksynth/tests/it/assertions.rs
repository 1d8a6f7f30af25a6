use std::panic::{AssertUnwindSafe, catch_unwind};

use eksynth::assertions::{StackAssert, absent, any, assert_reports, assert_stack};
use eksynth::cfn::sqs::CfnQueueProps;
use eksynth::{App, Assembly, join, json};

const QUEUE: &str = "AWS::SQS::Queue";

/// Three queues, of which `Last` waits for `Middle`, which refers to `First`.
fn chain() -> Assembly {
    let mut app = App::new();
    let mut stack = app.stack("jobs");
    let first = stack.add("First", CfnQueueProps::new());
    let name = join!(first.attr_queue_name(), "-2");
    let middle = stack.add("Middle", CfnQueueProps::new().queue_name(name).delay_seconds(5));
    let last = stack.add("Last", CfnQueueProps::new().delay_seconds(9));
    stack.at(&last).depend_on(&middle);
    stack.output("Url", last.reference());
    eksynth::synth(app).unwrap()
}

#[test]
fn true_assertions_pass() {
    let assembly = chain();
    let stack = assert_stack(&assembly, "jobs")
        .has_count(QUEUE, 3)
        .has_properties(QUEUE, json!({"DelaySeconds": absent()}))
        .has_resource(QUEUE, json!({"DependsOn": ["Middle"]}))
        .all_have_properties(QUEUE, json!({"FifoQueue": absent()}))
        .has_output("Url", json!({"Value": any()}))
        .waits_for("Last", "jobs/First");
    assert_eq!(stack.resource("Last")["Properties"]["DelaySeconds"], 9);
}

#[test]
fn false_assertions_say_what_came_nearest() {
    type Assertion = fn(StackAssert<'_>) -> StackAssert<'_>;
    let cases: [(Assertion, &str); 7] = [
        (
            |it| it.has_properties(QUEUE, json!({"DelaySeconds": 6, "QueueName": any()})),
            "the nearest of 3 is jobs/Middle:\n  /Properties/DelaySeconds: expected 6, found 5",
        ),
        (|it| it.has_count(QUEUE, 1), "expected 1 AWS::SQS::Queue in `jobs`, found 3"),
        (|it| it.all_have_properties(QUEUE, json!({"DelaySeconds": any()})), "jobs/First does not"),
        (
            |it| it.all_have_properties("AWS::SQS::Qeue", json!({})),
            "did you mean `AWS::SQS::Queue`",
        ),
        (|it| it.has_output("URL", json!({})), "did you mean `Url`"),
        (|it| it.waits_for("Middle", "Last"), "`Middle` does not wait for `Last`"),
        (|it| it.waits_for("Midle", "First"), "did you mean `jobs/Middle`"),
    ];
    let assembly = chain();
    for (assertion, expected) in cases {
        let message = failure(|| assertion(assert_stack(&assembly, "jobs")));
        assert!(message.contains(expected), "{message}");
    }
    assert!(failure(|| assert_stack(&assembly, "job")).contains("did you mean `jobs`"));
    assert!(failure(|| assert_reports(&Ok(chain()), "syntax").clone()).contains("nothing was"));
}

fn failure<T: std::fmt::Debug>(assertion: impl FnOnce() -> T) -> String {
    *catch_unwind(AssertUnwindSafe(assertion)).unwrap_err().downcast().unwrap()
}
