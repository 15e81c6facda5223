"""Plans, and the work that they save: the answers are a heap table's."""
