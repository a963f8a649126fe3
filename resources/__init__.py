"""What the assets are given: settings, sources, storage and the cluster."""
