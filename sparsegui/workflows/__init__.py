"""What the window and the command line share: jobs from files to files."""
