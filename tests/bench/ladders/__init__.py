"""The parts of the GPU benchmark: what to run, running it, and showing the results."""
