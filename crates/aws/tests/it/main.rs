mod catalog;
mod images;
mod schema;
