"""Finding the scale bars and labels that were drawn on a micrograph."""
