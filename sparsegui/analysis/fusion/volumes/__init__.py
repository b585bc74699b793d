"""Two medical scans, laid on each other by their recorded geometry and shown on one scale."""
