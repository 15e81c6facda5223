"""Java and several PostgreSQL connections change the same tables at once, checked by a model."""
