"""Each format, type, merge engine and layout that Java writes gives Java's rows."""
