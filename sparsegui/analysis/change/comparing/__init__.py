"""Comparing two pictures of one scene: `pipeline` names the steps."""
