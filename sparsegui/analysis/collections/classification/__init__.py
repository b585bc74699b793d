"""Classifying pictures or table rows by their codes over labelled examples."""
