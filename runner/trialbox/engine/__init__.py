"""Plans a run and carries out its trials."""
