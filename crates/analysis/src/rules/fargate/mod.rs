mod core_dns;
mod order;
mod public_subnet;
mod selector;

group!(
    "Fargate":
    core_dns,
    order,
    public_subnet,
    selector,
);
