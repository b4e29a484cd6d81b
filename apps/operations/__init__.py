"""For whoever runs the server: health, metrics, the queue of jobs, and backups."""
