"""Finding, creating and altering tables, in a warehouse's folders or through a catalog."""
