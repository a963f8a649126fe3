# Nothing leaves this machine: no usage statistics, and no welcome dialog from dagster.io.
telemetry:
  enabled: false
nux:
  enabled: false

# What libraries print while they hold donor records is not kept in the history.
compute_logs:
  module: dagster.core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager

# Builds into one folder take turns by a lock that a crash releases, so they need no queue.
run_coordinator:
  module: dagster.core.run_coordinator
  class: DefaultRunCoordinator
