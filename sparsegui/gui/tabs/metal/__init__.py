"""The Metallography tab: four steps that share one list of micrographs."""
