"""Random queues and jobs, judged by a real Kueue."""
