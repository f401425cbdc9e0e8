"""bubblewrap: Linux namespaces over the host's system folders, with no engine."""
