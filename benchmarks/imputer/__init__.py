"""Speed and accuracy of the imputer. Run `python -m benchmarks.imputer --help`."""
