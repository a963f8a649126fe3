"""The entry points: Dagster definitions, jobs, the schedule and the command line."""
