"""Real Flink, as the judge of what we do beside its jobs."""
