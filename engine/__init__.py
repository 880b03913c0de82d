"""The typed API that the server and the CLI call (`api.Engine`), and the processes that run it."""
