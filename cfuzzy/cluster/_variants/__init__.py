"""What the noise cluster, shapes and medoids add to a fit's search."""
