"""Worker processes, their clients and the services that they run."""
