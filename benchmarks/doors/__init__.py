"""Every job's time through the command, Python and the window."""
