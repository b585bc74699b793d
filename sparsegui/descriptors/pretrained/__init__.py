"""DINOv2-small (Oquab et al. 2023), whose weights are fetched and not bundled."""
