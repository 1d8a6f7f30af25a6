mod catalog;
mod images;
mod resources;
mod schema;
