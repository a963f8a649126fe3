"""How the UI and the daemon, which Dagster starts, learn of the settings file."""

CONFIG_VARIABLE = "TAXFUSE_CONFIG"
OUT_VARIABLE = "TAXFUSE_OUT"
