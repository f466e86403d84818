"""Speed and memory benchmarks. Each figure is a ratio of measurements from the same run."""
