"""Our speed and accuracy beside the peers', measured in one run."""
