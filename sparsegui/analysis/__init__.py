"""The jobs: arrays and settings in, a result out. No files, and no imports of each other."""
